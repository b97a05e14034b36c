"""A span's value: what can be offered from its words, and what a person may enter.

An offer is made only where the words have one reading. Otherwise the value stays unknown.
"""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date, timedelta
from decimal import Decimal

from tagging.dates import read_time
from tagging.errors import InputError, check_choice, shorten
from tagging.spans import Value

KINDS = ("date", "number", "text", "choice")
DAYS_AWAY = {"yesterday": -1, "today": 0, "tomorrow": 1}
HALF_A_YEAR = timedelta(days=183)
TWENTY_YEARS = timedelta(days=7305)
LARGEST = 2**53  # past this a browser rounds whole numbers
SCALES = {"thousand": 10**3, "million": 10**6}  # a billion is not the same everywhere
SMALL_NUMBERS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen twenty"
)
# A unit is listed, because any other word may change the amount: "5k", "2 dozen", "3 or so".
CURRENCY = r"(?:[a-z]{0,2}\$|[€£¥₹₩₽₺₪]|usd|eur|gbp|chf|cad|aud|jpy|cny|inr|sek|nok|dkk|kr\.?)"
UNIT = r"dollars?|euros?|pounds?|%|percent|[mkµμ]?g|mcg|m?l|[ckm]m|lbs?|units?"
AMOUNT = re.compile(
    rf"(?P<before>[-+]?)(?:{CURRENCY} ?)?(?P<after>[-+]?)(?P<digits>\.?\d(?:[\d.,'’ ]*\d)?)"
    rf"(?: (?P<scale>{'|'.join(SCALES)}))?(?: ?(?:{CURRENCY}|{UNIT}))?"
)
# Each way to write a number: its whole part, in groups or not, and its decimals.
NOTATIONS = (
    re.compile(r"(\d*|[1-9]\d{0,2}(?:[,'’ ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?"),
    re.compile(r"(\d+|[1-9]\d{0,2}(?:[. ]\d{3})+)(?:,(\d+))?"),
)


def offer(
    kind: str,
    quote: str,
    *,
    event_time: str | None,
    day_first: bool | None,
    choices: Sequence[str] = (),
) -> Value | None:
    """The value that a span's words plainly have, or None for value unknown."""
    check_choice("kind of value", kind, KINDS)
    try:
        if kind == "date":
            return _offer_date(quote, event_time, day_first)
        if kind == "number":
            return _number(quote)
        return check(kind, " ".join(quote.split()), choices)
    except (InputError, OverflowError):
        return None


def check(kind: str, value: object, choices: Sequence[str] = ()) -> Value:
    """The value as it is stored."""
    check_choice("kind of value", kind, KINDS)
    if not isinstance(value, str | int | float) or not str(value).strip():
        raise InputError("The value is empty. Enter one, or mark it as unknown.")
    entered = str(value).strip()
    if kind == "date":
        return read_time(entered)
    if kind == "choice":
        return _choice(entered, choices)
    if kind == "text":
        return entered
    # What a person enters may always be in the notation in which values are shown.
    if re.fullmatch(r"-?\d+(\.\d+)?([eE][-+]?\d{1,3})?", entered):
        return _plain(Decimal(entered))
    return _number(entered)


def _offer_date(quote: str, event_time: str | None, day_first: bool | None) -> str | None:
    if re.search(r"\d{4}", quote):
        return read_time(quote, day_first)
    if event_time is None:
        return None
    today = date.fromisoformat(event_time[:10])
    if (away := DAYS_AWAY.get(quote.strip().lower())) is not None:
        return (today + timedelta(days=away)).isoformat()
    # A year or century that the words leave out is supplied only near the document's time:
    # "28 December" in a note of 3 January may well be last year's, and 3/14/55 a birthday.
    try:
        offered, reach = read_time(quote, day_first), TWENTY_YEARS
    except InputError:
        offered, reach = read_time(quote, day_first, year=today.year), HALF_A_YEAR
    return offered if abs(date.fromisoformat(offered[:10]) - today) <= reach else None


def _choice(entered: str, choices: Sequence[str]) -> str:
    if entered in choices:
        return entered
    alike = [choice for choice in choices if choice.casefold() == entered.casefold()]
    if len(alike) != 1:
        raise InputError(f"“{shorten(entered)}” is not one of the choices: {', '.join(choices)}.")
    return alike[0]


def _number(text: str) -> int | float:
    # Not NFKC, which would read 10² as 102.
    spelled = " ".join(text.replace("−", "-").lower().split())
    if spelled in (words := SMALL_NUMBERS.split()):
        return words.index(spelled)
    found = AMOUNT.fullmatch(spelled) if len(spelled) < 100 else None
    if not found or (found["before"] and found["after"]) or not (read := _readings(found)):
        raise InputError(f"“{shorten(text)}” is not a number. Write it like 2450 or 2450.75.")
    if len(read) > 1:
        either = " or ".join(f"{reading:f}" for reading in sorted(read))
        raise InputError(f"“{text}” could be {either}. Write the one that you mean.")
    sign = -1 if "-" in (found["before"], found["after"]) else 1
    return _plain(sign * read.pop() * SCALES.get(found["scale"], 1))


def _readings(amount: re.Match[str]) -> set[Decimal]:
    digits = "".join(str(unicodedata.decimal(each, each)) for each in amount["digits"])
    # Dollars and pounds written in front go with a decimal point: $2,450 is not 2.45.
    pointed = amount[0].lstrip("+-").startswith(("$", "us$", "£")) and "," in digits
    found = [match for notation in NOTATIONS if (match := notation.fullmatch(digits))]
    return {
        Decimal(f"0{re.sub(r'[^0-9]', '', match[1])}.{match[2] or ''}")
        for match in (found[:1] if pointed else found)
    }


def _plain(number: Decimal) -> int | float:
    if abs(number) > LARGEST:
        raise InputError("The number is too large to keep exactly. Use a text value for it.")
    return int(number) if number == int(number) else float(number)
