"""Tags as files spell them: a file's style, judged from a sample, and the spans that they mean."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from tagging.schemes import OUTSIDE, SCHEMES, Scheme, decode, is_entity_tag
from tagging.spans import Offsets, Span

MASK = "_"  # the tag of a token about which nothing is known
UPOS_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"}
    | {"PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"}
)
UNTYPED = "ENTITY"  # the label of entities whose tags are a bare B and I
_PREFIXED = re.compile(r"([BIESLUM])[-_](.+)", re.IGNORECASE)
_SUFFIXED = re.compile(r"(.+)[-_]([BIES])")


@dataclass
class TagStyle:
    scheme: Scheme | None  # None for plain tags, such as parts of speech
    bare: bool = False  # entities are tagged PER PER O, with no prefix
    _standard: dict[str, str | None] = field(default_factory=dict)

    def standard(self, tag: str) -> str | None:
        """The tag as O or B-PER would be spelled, or None if it is no tag in this style."""
        if self.scheme is None:
            return tag or MASK
        if tag not in self._standard:
            self._standard[tag] = respelled(tag) or (f"I-{tag}" if self.bare and tag else None)
        return self._standard[tag]

    def repairs(self, tags: Sequence[str]) -> list[tuple[int, str]]:
        if self.scheme is None or tags.count(OUTSIDE) == len(tags):
            return []
        return self.scheme.repairs(unmasked(tags) if MASK in tags else tags)


def respelled(tag: str) -> str | None:
    """An entity tag in the usual spelling, from such others as b-per, B_PER and PER-B."""
    if is_entity_tag(tag) or tag == MASK:
        return tag
    if tag in ("o", "0"):
        return OUTSIDE
    if tag in ("B", "I"):
        return f"{tag}-{UNTYPED}"
    if match := _PREFIXED.fullmatch(tag):
        return f"{match[1].upper().replace('M', 'I')}-{match[2]}"  # M is BMES's middle
    if match := _SUFFIXED.fullmatch(tag):
        return f"{match[2]}-{match[1]}"
    return None


def holds_entities(counts: Counter[str]) -> bool:
    """Whether a column with these values is one of entity tags, with or without prefixes."""
    total = counts.total() - counts[MASK]
    fitting = sum(n for tag, n in counts.items() if tag not in (MASK, "0") and respelled(tag))
    if fitting:
        fitting += counts["0"]
    return fitting * 2 >= total > 0 or counts[OUTSIDE] * 5 > total > 0


def style_of(sentences: Sequence[Sequence[str]]) -> TagStyle:
    counts = Counter(tag for tags in sentences for tag in tags)
    if not holds_entities(counts):
        return TagStyle(None)
    spellings = {tag: respelled(tag) for tag in counts}
    prefixes: Counter[str] = Counter()
    for tag, spelling in spellings.items():
        if spelling not in (OUTSIDE, MASK):
            prefixes[spelling[0] if spelling else ""] += counts[tag]
    unprefixed = prefixes[""]
    if unprefixed * 2 > prefixes.total():
        return TagStyle(SCHEMES["io"], bare=True)
    for name, marks in (("bioes", "ES"), ("bilou", "LU")):
        if sum(prefixes[mark] for mark in marks) * 2 > prefixes["B"]:
            return TagStyle(SCHEMES[name])
    # IOB1, and IO with it, has a B- only straight after an entity of the same label.
    openings: Counter[str] = Counter()
    for raw in sentences:
        tags = unmasked([spellings[tag] or OUTSIDE for tag in raw])
        for start, _, label in decode(tags):
            if start == 0 or tags[start - 1][2:] != label:
                openings[tags[start][0]] += 1
    return TagStyle(SCHEMES["iob1" if openings["B"] * 20 < openings["I"] else "bio"])


def spans_of(tags: Sequence[str], tokens: Sequence[Offsets], token_tags: bool) -> list[Span]:
    """One sentence's spans. Each masked token gives an unknown span."""
    if token_tags:
        return [
            Span(start, end, None, unknown=True) if tag == MASK else Span(start, end, tag)
            for (start, end), tag in zip(tokens, tags, strict=True)
        ]
    if MASK in tags:
        masked = [Span(*tokens[at], None, unknown=True) for at, t in enumerate(tags) if t == MASK]
        return sorted(spans_of(unmasked(tags), tokens, token_tags) + masked)
    return [
        Span(tokens[first][0], tokens[after - 1][1], name) for first, after, name in decode(tags)
    ]


def unmasked(tags: Sequence[str]) -> list[str]:
    return [OUTSIDE if tag == MASK else tag for tag in tags]
