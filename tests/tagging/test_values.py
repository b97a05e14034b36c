import pytest

from tagging.errors import InputError
from tagging.values import check, offer


def offered(kind, quote, event_time="2026-06-20T09:00:00+02:00", day_first=None, **more):
    return offer(kind, quote, event_time=event_time, day_first=day_first, **more)


def test_a_date_without_a_year_takes_the_documents():
    assert offered("date", "18 June") == "2026-06-18"
    assert offered("date", "18 June", event_time=None) is None
    assert offered("date", "18 June 1999", event_time=None) == "1999-06-18"
    assert offered("date", "Yesterday") == "2026-06-19"


def test_a_date_that_may_be_another_years_is_unknown():
    assert offered("date", "28 December", event_time="2026-01-03") is None
    assert offered("date", "3/14/55") is offered("date", "3/14/25", event_time=None) is None
    assert offered("date", "3/14/25") == "2025-03-14"


@pytest.mark.parametrize("quote", ["next Friday", "03/04", "June", "31 June", "Friday 18 June"])
def test_no_date_is_guessed(quote):
    assert offered("date", quote) is None


def test_a_declared_order_settles_a_date():
    assert offered("date", "03/04", day_first=True) == "2026-04-03"
    assert offered("date", "03/04", day_first=False) == "2026-03-04"


@pytest.mark.parametrize(
    ("quote", "number"),
    [
        *[("$2,450.00", 2450), ("$2,450", 2450), ("2.450,75 €", 2450.75), ("1,234,567", 1234567)],
        *[("2.5 mg", 2.5), ("0.125", 0.125), ("2,5", 2.5), ("−7", -7), ("-$3", -3), (".5", 0.5)],
        *[("1\u202f234", 1234), ("12,34,567", 1234567), ("$1.1 million", 1100000), ("٤٢", 42)],
        ("Three", 3),
    ],
)
def test_a_number_with_one_reading_is_offered(quote, number):
    found = offered("number", quote)
    assert (found, type(found)) == (number, type(number))


@pytest.mark.parametrize(
    "quote",
    ["1.234", "1,234", "$1.234", "5k", "10²", "10-15", "about 5", "1,2,3", "1 2", "nan", "9" * 20],
)
def test_no_number_is_guessed(quote):
    assert offered("number", quote) is None


def test_text_and_choices_are_offered_from_the_words():
    assert offered("text", "Port \n Vila") == "Port Vila"
    assert offered("choice", "LEFT", choices=["Left", "Right"]) == "Left"
    assert offered("choice", "leftish", choices=["Left", "Right"]) is None


def test_an_entered_value_is_cleaned():
    assert check("date", "18 June 2026") == "2026-06-18"
    assert check("number", "1.234") == check("number", 1.234) == 1.234
    assert check("number", 1e-7) == 1e-7
    assert check("number", 0) == 0
    assert check("text", " ZX47 ") == "ZX47"


@pytest.mark.parametrize(
    ("kind", "value", "cause"),
    [
        ("date", "03/04/2026", "before or after its month"),
        ("number", "1,234", "could be 1.234 or 1234"),
        ("number", True, "not a number"),
        ("number", float("inf"), "not a number"),
        ("number", "1e400", "too large"),
        ("choice", "up", "Left, Right"),
        ("text", " ", "empty"),
        ("colour", "red", "no kind of value"),
    ],
)
def test_a_bad_value_is_refused_with_its_cause(kind, value, cause):
    with pytest.raises(InputError, match=cause):
        check(kind, value, ["Left", "Right"])
