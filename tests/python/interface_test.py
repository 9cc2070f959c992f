"""What help() and a type checker see."""

import inspect
from pathlib import Path

import gpucrypt as gc


def public_things(module):
    for name in module.__all__:
        thing = getattr(module, name)
        if inspect.ismodule(thing):
            yield from public_things(thing)
        elif inspect.isclass(thing) or inspect.isfunction(thing):
            yield name, thing
            members = vars(thing).items() if inspect.isclass(thing) else ()
            for member, value in members:
                if not member.startswith("_") and (
                    inspect.isfunction(value) or isinstance(value, property | classmethod)
                ):
                    yield f"{name}.{member}", value


def test_all_that_is_public_has_a_docstring():
    things = list(public_things(gc))
    assert len(things) > 100
    assert [name for name, thing in things if not thing.__doc__] == []


def test_the_package_is_typed():
    folder = Path(gc.__file__).parent
    assert (folder / "py.typed").exists()
    assert "def power(" in (folder / "_native/modexp.pyi").read_text()
