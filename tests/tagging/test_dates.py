from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tagging.dates import instant, read_time
from tagging.errors import InputError


@pytest.mark.parametrize(
    "spelled",
    [
        *("2026-06-18", " 2026/6/18 ", "2026.06.18", "20260618", "2026年6月18日", "2026-Jun-18"),
        *("18/06/2026", "6/18/2026", "18.06.2026", "18. 6. 2026", "6/18/26", "18-06-2026"),
        *("18 June 2026", "18-Jun-26", "18JUN2026", "June 18, 2026", "Jun. 18th 2026"),
        *("Thursday, June 18, 2026", "the 18th of June, 2026", "18\u00a0June\u00a02026"),
    ],
)
def test_spellings_of_one_date(spelled):
    assert read_time(spelled) == "2026-06-18"


@pytest.mark.parametrize(
    ("spelled", "clock"),
    [
        ("2026-06-18T14:05:00Z", "14:05:00+00:00"),
        ("2026-06-18 14:05:00.25+02", "14:05:00.250000+02:00"),
        ("20260618T140500-0330", "14:05:00-03:30"),
        ("6/18/2026 2:05\u202fPM", "14:05:00"),
        ("18 June 2026 at 12 a.m.", "00:00:00"),
        ("Thu, 18 Jun 2026 14:05:00 -0500", "14:05:00-05:00"),
        ("2026-06-18 14:05 GMT+2", "14:05:00+02:00"),
        ("Thu Jun 18 14:05:00 +0100 2026", "14:05:00+01:00"),
        ("2026-06-18 14:05 UTC", "14:05:00+00:00"),
    ],
)
def test_a_time_keeps_its_offset(spelled, clock):
    assert read_time(spelled) == f"2026-06-18T{clock}"


def test_the_declared_order_is_followed_and_never_overruled():
    assert read_time("03/04/2026", day_first=True) == "2026-04-03"
    assert read_time("03/04/2026", day_first=False) == "2026-03-04"
    assert read_time("2026-03-04", day_first=True) == "2026-03-04"
    with pytest.raises(InputError, match="its month is 18"):
        read_time("18/06/2026", day_first=False)


@pytest.mark.parametrize(
    ("spelled", "cause"),
    [
        ("03/04/2026", "before or after its month"),
        ("26-06-18", "year could come first or last"),
        ("18 June", "no year"),
        ("June 2026", "year, month and day"),
        ("46191", "count of days or seconds"),
        ("2026-02-30", "day is out of range"),
        ("Friday 18 June 2026", "is a Thursday"),
        ("2026-06-18 14:05 IST", "no single offset"),
        ("2026-06-18 25:00", "hour"),
        ("", "year, month and day"),
    ],
)
def test_a_refusal_names_its_cause(spelled, cause):
    with pytest.raises(InputError, match=cause):
        read_time(spelled)


@given(st.datetimes(min_value=datetime(1000, 1, 1)), st.sampled_from(["", "+05:30", "-08:00"]))
def test_its_own_output_reads_back_unchanged(moment, offset):
    assert read_time(moment.isoformat() + offset) == moment.isoformat() + offset


def test_instants_order_times_across_offsets():
    assert (
        instant("2026-06-18T01:00:00+02:00") < instant("2026-06-18") < instant("2026-06-18T01:00")
    )
