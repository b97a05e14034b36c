"""Reading dates and times as people and spreadsheets spell them, without ever guessing."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone

from tagging.errors import InputError, shorten

MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
MONTHS = {"sept": 9} | {
    spelling: number
    for number, name in enumerate(MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3])
}
WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# The zones of RFC 5322 and Central Europe, less CST and CDT, which China and Cuba also use.
ZONES = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "cet": 1,
    "cest": 2,
    "est": -5,
    "edt": -4,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}
PIVOT = 69  # two-digit years run from 1969 to 2068, as in POSIX
LONGEST = 80

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\.?"
_DAY = r"(?:the )?(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        r"(?P<year>\d{4})(?P<mark>[-/. ])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<year>\d{4})[年년] ?(?P<month>\d\d?)[月월] ?(?P<day>\d\d?)[日일]",
        rf"(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?:(?P=mark) ?{_YEAR})?\.?",
        rf"{_DAY}(?: of |[-/ ])?{_MONTH}(?:,?[-/ ]?'?{_YEAR})?",
        rf"{_MONTH}[-/ ]?{_DAY}(?:(?:, ?|[-/ ])'?{_YEAR})?",
        rf"(?P<year>\d{{4}})[-/ ]{_MONTH}[-/ ]{_DAY}",
    )
]
WEEKDAY = re.compile(rf"({'|'.join(WEEKDAYS)})(?:day|s|sday|nesday|rs?|rsday|urday)?\.?,? ")
CLOCK = re.compile(
    r"(?:,? (?:at )?|t)(?P<hour>\d\d?)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?|(?= ?[ap]\.?m))"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
    r"(?: ?(?P<zone>[a-z]{1,5}))?(?: ?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>[0-5]\d))?)?\Z"
)


def read_time(text: str, day_first: bool | None = None, *, year: int | None = None) -> str:
    """ISO 8601 for a date, or for a date and time with the offset that it has.

    `day_first` says whether 03/04 is the third of April. `year` is for a date that names none.
    """
    try:
        return _read(" ".join(unicodedata.normalize("NFKC", text).split()), day_first, year)
    except ValueError as error:
        raise InputError(f"“{shorten(text)}” cannot be read as a date: {error}.") from None


def instant(iso: str) -> float:
    """Seconds since 1970, for putting times in order. A time with no offset counts as UTC."""
    moment = datetime.fromisoformat(iso)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _read(text: str, day_first: bool | None, year: int | None) -> str:
    if len(text) > LONGEST:
        raise ValueError("it is too long. Write it like 2026-06-18")
    if re.match(r"(19|20)\d{6}T", text):
        return datetime.fromisoformat(text).isoformat()
    # C and Java print the year last: "Thu Jun 18 14:05:00 UTC 2026".
    text = re.sub(r"( \d\d:\d\d:\d\d(?: \S+)?)( \d{4})\Z", r"\2\1", text.lower())
    weekday, clock = WEEKDAY.match(text), CLOCK.search(text)
    spelled = text[weekday.end() if weekday else 0 : clock.start() if clock else None]
    day = _date(spelled, day_first, year)
    if weekday and WEEKDAYS[day.weekday()] != weekday[1]:
        raise ValueError(f"{day} is a {day:%A}")
    return (datetime.combine(day, _time(clock)) if clock else day).isoformat()


def _date(text: str, day_first: bool | None, year: int | None) -> date:
    found = next(filter(None, (spelling.fullmatch(text) for spelling in SPELLINGS)), None)
    if found is None:
        if re.fullmatch(r"\d{5,}(\.\d+)?", text):
            raise ValueError(
                "it is a count of days or seconds from an unknown start. Format the column as "
                "dates, like 2026-06-18"
            )
        raise ValueError("write its year, month and day, like 2026-06-18 or 18 June 2026")
    parts = found.groupdict()
    if parts["year"]:
        year = int(parts["year"])
        if len(parts["year"]) == 2:
            year += 1900 if year >= PIVOT else 2000
    if year is None:
        raise ValueError("it has no year. Write it like 2026-06-18")
    if "a" not in parts:
        return date(year, MONTHS.get(parts["month"]) or int(parts["month"]), int(parts["day"]))
    a, b = int(parts["a"]), int(parts["b"])
    if day_first is None:
        if parts["year"] and len(parts["year"]) == 2 and parts["mark"] == "-":
            raise ValueError("its year could come first or last. Write it like 2026-06-18")
        if a != b and max(a, b) <= 12:
            raise ValueError(
                "its day could come before or after its month. Declare the order, or write it "
                "like 2026-06-18"
            )
        day_first = a > 12
    day, month = (a, b) if day_first else (b, a)
    if month > 12:
        raise ValueError(f"with the day {'first' if day_first else 'second'}, its month is {month}")
    return date(year, month, day)


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("an hour with a.m. or p.m. must be from 1 to 12")
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    microsecond = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    return time(
        hour, int(clock["minute"] or 0), int(clock["second"] or 0), microsecond, _zone(clock)
    )


def _zone(clock: re.Match[str]) -> timezone | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(-offset if clock["sign"] == "-" else offset)
    if not clock["zone"]:
        return None
    if clock["zone"] not in ZONES:
        raise ValueError(
            f"the zone {clock['zone'].upper()} names no single offset. Write one, like -05:00"
        )
    return timezone(timedelta(hours=ZONES[clock["zone"]]))
