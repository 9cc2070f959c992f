"""Figures, verdicts and the reading of benchmark results."""

import pytest
from reproduction.cases import Case, Engine, Series, schedule
from reproduction.claims import Claim, Outcome, above, at_least, at_most, exactly, near
from reproduction.figure import EMULATED, NO_GPU, Figure, format_figure, format_number, least
from reproduction.samples import InputError, Sample, read_samples


def claim_near_one(**cases):
    return Claim("text", "quantity", near(1, 10), cases)


def test_a_ratio_pairs_its_rounds():
    # The medians are 10 and 10, but in two rounds of three the first took half the time.
    assert (Figure((5, 10, 30)) / Figure((10, 20, 6))).median == 0.5


def test_a_run_that_was_cut_short_pairs_the_rounds_that_it_has():
    assert (Figure((1, 4)) / Figure((1, 2, 3))).rounds == (1, 2)


def test_arithmetic_with_plain_numbers():
    assert (3 / Figure((4, 6)) * 100).rounds == (75, 50)


def test_absence_spreads():
    assert Figure((1,)) / EMULATED * 2 == EMULATED
    assert 1 / NO_GPU == NO_GPU
    assert least([Figure((1,)), NO_GPU]) == NO_GPU
    assert least([Figure((2,)), Figure((1, 1, 9))]).rounds == (1, 1, 9)


def test_a_time_shows_its_spread_and_ignores_an_outlier():
    assert format_figure(Figure((8, 9, 10, 11, 500))) == "10 ±10%"
    assert format_figure(NO_GPU) == "not measured"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (17, "17"),
        (1.0, "1.00"),
        (0.012345, "0.0123"),
        (9.996, "10.0"),
        (99.96, "100"),
        (12345.6, "12,346"),
        (0.0, "0.00"),
    ],
)
def test_numbers_keep_three_digits(value, text):
    assert format_number(value) == text


@pytest.mark.parametrize(
    ("bounds", "inside", "outside"),
    [
        (exactly(1), [1], [0.999, 1.001]),
        (near(14, 25), [10.6, 17.4], [10.4, 17.6]),
        (at_least(20, 10), [18.1, 1e9], [17.9]),
        (at_most(1, 2), [0, 1.019], [1.021]),
        (above(1, 5), [1.051], [1, 1.049]),
    ],
)
def test_bounds_have_their_stated_tolerance(bounds, inside, outside):
    assert all(map(bounds.admit, inside))
    assert not any(map(bounds.admit, outside))


def test_verdicts():
    assert claim_near_one(a=1, b=1.05).verdict == "holds"
    assert claim_near_one(a=2, b=0.5).verdict == "does not hold"
    assert claim_near_one(a=1, b=2).verdict == "holds in 1 of 2 cases, not for b"
    assert claim_near_one(a=1, b=EMULATED).verdict == "not tested (emulated GPU)"


def test_there_is_no_verdict_inside_the_noise():
    near_the_bound = Figure((1.12,), noise=0.03)
    assert claim_near_one(a=near_the_bound).verdict == "within the noise"
    assert claim_near_one(a=Figure((1, 1.05, 1.3))).verdict == "within the noise"
    assert claim_near_one(a=Figure((1.12,), noise=0.01)).verdict == "does not hold"
    assert claim_near_one(a=1, b=near_the_bound).verdict == "holds in 1 of 2 cases, and is within the noise in 1"
    assert claim_near_one(a=2, b=near_the_bound).verdict.startswith("does not hold in 1 of 2 cases, and is within")
    assert (near_the_bound / Figure((2,), noise=0.01)).noise == 0.03


# The critical values of the sign test at 5% on each side, from the binomial distribution.
@pytest.mark.parametrize(("rounds", "ranks"), [(3, (1, 3)), (7, (1, 7)), (8, (2, 7)), (15, (4, 12)), (20, (6, 15))])
def test_the_medians_interval_is_the_sign_tests(rounds, ranks):
    assert Figure(tuple(range(rounds, 0, -1))).interval == ranks


def test_each_round_has_every_case_once_and_an_order_of_its_own():
    cases = [Case("work", Engine.SCALAR, items) for items in range(8)]
    other = Case("other", Engine.GPU, 4, grows=True, control=2)
    order = schedule([Series([cases + cases], 2), Series([[other]], 1)])
    assert order[8] == other == Case.named("other/cuda/max4#2")
    assert set(order[:8]) == set(order[9:]) == set(cases) and len(order) == 17
    assert order[:8] != order[9:]


def test_a_claim_without_data_never_holds():
    assert claim_near_one().outcome is Outcome.NOT_TESTED
    assert claim_near_one(a=1, b=NO_GPU).outcome is Outcome.NOT_TESTED


HEADER = "case,calls,wall_ms,thread_ms,kernel_ms,items,steps,modelled_cycles,wrong_products\n"


def test_a_stopped_programs_last_row_is_left_out(tmp_path):
    (tmp_path / "times").write_text(HEADER + "a/cuda/max8,3,2.0,1.5,0.5,4.000000,17.000000,,\na/cuda/max8,3,2")
    assert read_samples(tmp_path / "times") == [
        Sample(Case("a", Engine.GPU, 8, True), 4, 3, 2, 1.5, 0.5, {"steps": 17})
    ]


def test_a_thread_whose_clock_stood_still_has_a_rate(tmp_path):
    (tmp_path / "times").write_text(HEADER + "a/cpu/1,1,0.004000,0.000000,,1.000000,,,\n")
    (sample,) = read_samples(tmp_path / "times")
    assert (1 / Figure((sample.thread_ms,))).median > 0


@pytest.mark.parametrize(("row", "reason"), [("a/cuda/1,3,2,1,,1,,,", "ran no kernel"), ("a/cpu/1,3,x", "line 2")])
def test_a_row_that_cannot_be_right_is_refused(tmp_path, row, reason):
    (tmp_path / "times").write_text(f"{HEADER}{row}\n")
    with pytest.raises(InputError, match=reason):
        read_samples(tmp_path / "times")
