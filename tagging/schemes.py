"""Tagging schemes: entities over tokens as one tag a token, and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tagging.errors import InputError

OUTSIDE = "O"
# What each prefix means, whichever scheme it comes from.
OPENS = frozenset("BSU")
CLOSES = frozenset("ELSU")
PREFIXES = OPENS | CLOSES | {"I"}


class Chunk(NamedTuple):
    """An entity over the tokens from `start` up to, but not including, `end`."""

    start: int
    end: int
    label: str


@dataclass(frozen=True)
class Scheme:
    """The prefixes of an entity's first token, its last, and a lone one."""

    first: str
    last: str
    single: str
    after_same: str | None = None  # IOB1 marks a start only after an entity of the same label

    def encode(self, chunks: Iterable[Chunk], length: int) -> list[str]:
        """The tags of `length` tokens. The chunks are in order and do not overlap."""
        tags = [OUTSIDE] * length
        previous = None
        for start, end, label in chunks:
            tags[start:end] = [f"I-{label}"] * (end - start)
            tags[end - 1] = f"{self.last}-{label}"
            opening = self.single if end - start == 1 else self.first
            if previous == (start, label) and opening == "I":
                if self.after_same is None:
                    raise InputError(
                        f"Two {label} spans are adjacent, and IO would join them. Use BIO."
                    )
                opening = self.after_same
            tags[start] = f"{opening}-{label}"
            previous = (end, label)
        return tags

    def repairs(self, tags: Sequence[str]) -> list[tuple[int, str]]:
        """Where the tags are illegal in this scheme: each position, with the tag it is read as."""
        legal = self.encode(decode(tags), len(tags))
        return [(at, tag) for at, tag in enumerate(legal) if tag != tags[at]]


SCHEMES = {
    "bio": Scheme(first="B", last="I", single="B"),
    "iob1": Scheme(first="I", last="I", single="I", after_same="B"),
    "bioes": Scheme(first="B", last="E", single="S"),
    "bilou": Scheme(first="B", last="L", single="U"),
    "io": Scheme(first="I", last="I", single="I"),
}


def is_entity_tag(tag: str) -> bool:
    """Whether a tag is O or has a prefix. Parts of speech, such as INTJ, have none."""
    return tag == OUTSIDE or (len(tag) > 2 and tag[1] == "-" and tag[0] in PREFIXES)


def decode(tags: Sequence[str]) -> list[Chunk]:
    """The entities in tags of any scheme, read as conlleval does: a stray I- opens one."""
    chunks = []
    start, label = 0, None
    for at, tag in enumerate(tags):
        if label is None and tag == OUTSIDE:
            continue
        if not is_entity_tag(tag):
            raise InputError(f"“{tag}” is not a tag: expected O, or a label after B- or I-.")
        prefix, name = tag[0], tag[2:]
        if label is not None and (name != label or prefix in OPENS):
            chunks.append(Chunk(start, at, label))
            label = None
        if label is None and name:
            start, label = at, name
        if prefix in CLOSES:
            chunks.append(Chunk(start, at + 1, name))
            label = None
    if label is not None:
        chunks.append(Chunk(start, len(tags), label))
    return chunks
