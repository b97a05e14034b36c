"""Writing the demo's notes, each with the spans that a perfect annotator would mark."""

import string
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from msgspec.structs import replace

from annotation.demo import wording
from tagging import values
from tagging.records import Record
from tagging.spans import Span

CLAIMS = 120
SLOT_LABELS = {
    "HOLDER": "PERSON",
    "OTHER": "PERSON",
    "POLICY": "POLICY_ID",
    "PLACE": "PLACE",
    "PAST": "DATE",
    "FUTURE": "DATE",
    "SMALL": "AMOUNT",
    "LARGE": "AMOUNT",
}


@dataclass
class Claim:
    """The facts that a claim's notes share."""

    random: Random
    number: int
    holder: str
    policy: str
    day: date

    def note(self, number: int, template: str, **fixed: str) -> Record:
        text, spans = "", []
        for literal, slot, _, _ in string.Formatter().parse(template):
            text += literal
            if slot:
                filler = fixed.get(slot) or self._filler(slot)
                if SLOT_LABELS.get(slot) == "PERSON" and self.random.random() < 0.25:
                    text += self.random.choice(wording.TITLES) + " "
                if slot in SLOT_LABELS:
                    spans.append(Span(len(text), len(text) + len(filler), SLOT_LABELS[slot]))
                text += filler
        record = Record(
            id=f"note-{self.number:03}-{number}",
            text=text,
            group=f"claim-{self.number:03}",
            time=self.day.isoformat(),
            meta={"channel": self.random.choice(["phone", "e-mail", "web form"])},
        )
        return replace(record, spans=[_with_value(record, span) for span in spans])

    def _filler(self, slot: str) -> str:
        random = self.random
        match slot:
            case "HOLDER":
                return self.holder
            case "OTHER":
                return _name(random)
            case "POLICY":
                return self.policy
            case "PLACE":
                return random.choice(wording.PLACES)
            case "PAST" | "FUTURE":
                return self._date(ahead=slot == "FUTURE")
            case "SMALL":
                return f"${random.randrange(50, 600, 10)}"
            case "LARGE":
                return random.choice(["${:,}", "${:,}.00"]).format(random.randrange(700, 9000, 25))
            case _:
                firm = random.choice(wording.FIRMS)
                return firm.capitalize() if slot == "Firm" else firm

    def _date(self, *, ahead: bool) -> str:
        random = self.random
        if ahead and random.random() < 0.5:
            return random.choice(wording.DAYS_AHEAD)
        day = self.day + timedelta(random.randint(1, 20) * (1 if ahead else -1))
        spellings = [f"{day.day} {day:%B}", f"{day:%B} {day.day}", f"{day.day} {day:%b %Y}"]
        return random.choices([*spellings, f"{day}", f"{day:%d/%m}"], [6, 2, 2, 1, 1])[0]


def _with_value(record: Record, span: Span) -> Span:
    """The span with the value that the Annotate screen would offer, if its label takes one."""
    kind = next(label.value_kind for label in wording.LABELS if label.name == span.label)
    if not kind:
        return span
    quote = record.text[span.start : span.end]
    value = values.offer(kind, quote, event_time=record.time, day_first=None)
    return replace(span, value=value, value_unknown=value is None)


def write_notes(random: Random) -> Iterator[Record]:
    first = Claim(random, 1, _name(random), "ZX-47", date(2026, 6, 19))
    yield first.note(1, wording.FIRST_NOTE, PAST="18 June", FUTURE="next Friday")
    for number in range(2, CLAIMS + 1):
        letters = "".join(random.choices("BCDFHKLMPQRTVXZ", k=2))
        policy = f"{letters}-{random.randrange(10, random.choice([100, 10_000]))}"
        day = date(2026, 1, 12) + timedelta(random.randrange(280))
        claim = Claim(random, number, _name(random), policy, day)
        for count, template in enumerate(_templates(random), start=1):
            yield claim.note(count, template)
            claim.day += timedelta(random.randint(1, 9))


def _templates(random: Random) -> Iterator[str]:
    def progress(most: int) -> str:
        return " ".join(random.sample(wording.PROGRESS, random.randint(1, most)))

    yield f"{random.choice(wording.INCIDENTS)} {random.choice(wording.COVER)}\n\n{progress(2)}"
    for _ in range(random.randint(0, 3)):
        yield (
            f"{random.choice(wording.COVER)} {progress(3)}"
            if random.random() < 0.3
            else progress(4)
        )
    if random.random() < 0.5:
        yield f"{progress(2)}\n\n{random.choice(wording.ENDINGS)}"


def _name(random: Random) -> str:
    return f"{random.choice(wording.FIRST_NAMES)} {random.choice(wording.SURNAMES)}"
