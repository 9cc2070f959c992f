"""Figures, verdicts and the reading of benchmark results."""

import pytest
from reproduction.claims import Claim, Outcome, above, at_least, at_most, between, exactly, near
from reproduction.figure import EMULATED, NOT_MEASURED, Figure, format_figure, format_number, least
from reproduction.programs import ProgramError, Sample, read_samples


def claim_near_one(**cases):
    return Claim("text", "quantity", near(1, 10), cases)


def test_a_ratio_pairs_its_rounds():
    # The medians are 10 and 10, but in two rounds of three the first took half the time.
    assert (Figure((5, 10, 30)) / Figure((10, 20, 6))).median == 0.5


def test_rounds_that_cannot_be_paired_are_refused():
    with pytest.raises(ValueError):
        Figure((1, 2)) / Figure((1, 2, 3))


def test_arithmetic_with_plain_numbers():
    assert ((1 - 3 / Figure((4, 6))) * 100).rounds == (25, 50)


def test_absence_spreads():
    assert Figure((1,)) / EMULATED * 2 == EMULATED
    assert 1 / NOT_MEASURED == NOT_MEASURED
    assert least([Figure((1,)), NOT_MEASURED]) == NOT_MEASURED
    assert least([Figure((2,)), Figure((1, 1, 9))]).rounds == (1, 1, 9)


def test_a_time_shows_its_spread_and_ignores_an_outlier():
    assert format_figure(Figure((8, 9, 10, 11, 500))) == "10 ±10%"
    assert format_figure(NOT_MEASURED) == "not measured"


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
        (between(2, 4, 10), [1.81, 4.39], [1.79, 4.41]),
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
    assert claim_near_one(a=1, b=2).verdict == "holds in 1 of 2, not for b"
    assert claim_near_one(a=Figure((1, 1.05, 1.3))).verdict == "holds (close)"
    assert claim_near_one(a=1, b=EMULATED).verdict == "not measured (emulated)"


def test_a_claim_without_data_never_holds():
    assert claim_near_one().outcome is Outcome.NOT_MEASURED
    assert claim_near_one(a=1, b=NOT_MEASURED).outcome is Outcome.NOT_MEASURED


def test_samples_leave_out_aggregates():
    run = {"name": "a/1/real_time", "run_type": "iteration", "iterations": 3, "real_time": 2.0, "cpu_time": 1.5}
    report = {"benchmarks": [run | {"kernel_ms": 0.5, "steps": 17.0}, run | {"run_type": "aggregate"}]}
    assert read_samples(report) == [Sample("a/1", 3, wall_ms=2.0, thread_ms=1.5, kernel_ms=0.5, steps=17)]


def test_a_wrong_result_stops_the_run():
    run = {"name": "a/1/real_time", "error_occurred": True, "error_message": "item 0 is wrong"}
    with pytest.raises(ProgramError, match="a/1: item 0 is wrong"):
        read_samples({"benchmarks": [run]})
