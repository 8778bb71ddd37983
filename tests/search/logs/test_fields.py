import pytest

from grepglass.search.logs.fields import integer, timestamp

from support.logs import START, iso


@pytest.mark.parametrize("value", [START, START * 1000, float(START), iso()])
def test_a_time_may_be_seconds_milliseconds_or_iso(value):
    assert timestamp({"t": value}, "t") == START


@pytest.mark.parametrize(
    "value", [True, -1, 10**400, 1e308, "soon", "0001-01-01", "9999-01-01", []]
)
def test_an_impossible_time_is_unknown(value):
    assert timestamp({"t": value}, "t") is None


def test_only_a_whole_number_of_sane_size_is_a_count():
    assert integer({"a": True, "b": "3", "c": 10**400, "d": 0}, "a", "b", "c", "d") == 0
