"""Güner (2015): exponentiation methods on one core."""

from . import guner_counts, guner_times
from .document import Chapter
from .lab import Lab


def chapter(lab: Lab) -> Chapter:
    times = guner_times.Experiments(lab)
    return Chapter(
        "Güner (2015)",
        f"""*On the Efficient Implementation of RSA.* The thesis times one power at a time, with MPIR on a 2 GHz Core
        i7. Ours is one power by the `reference` back end, with its plan made beforehand. Encryption raises to 65537,
        and decryption to the key's d, without the CRT. Rounds: {lab.scale.guner_rounds}.""",
        [guner_times.growth(times), *guner_counts.sections(lab), *guner_times.comparisons(times)],
    )
