"""What every tagger does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from tagging.records import Record
from tagging.spans import Span
from tagging.taggers.settings import Settings

if TYPE_CHECKING:
    from tagging.text.segmentation import Segmenter

Progress = Callable[[float], None]


@dataclass(kw_only=True, eq=False, repr=False)
class Tagger(ABC):
    """A subclass's fields are what it has learned, and are saved: JSON values or NumPy arrays."""

    settings: Settings
    labels: list[str]
    token_tags: bool  # one tag a token, such as parts of speech
    card: dict[str, Any] = field(default_factory=dict)  # what was saved beside it

    @classmethod
    @abstractmethod
    def learn(cls, records: Sequence[Record], settings: Settings, progress: Progress) -> Self:
        """Fit to records that are tokenized and annotated."""

    @abstractmethod
    def tag(self, records: Sequence[Record]) -> list[list[Span]]:
        """Each tokenized record's spans: in order, not overlapping, each with its confidence."""

    def doubts(self, records: Sequence[Record]) -> list[float]:
        """How many mistakes the tagger expects to make in each record."""
        return [sum(1 - (span.confidence or 0) for span in spans) for spans in self.tag(records)]

    def tag_text(self, text: str) -> list[Span]:
        """The spans of raw text, tokenized as the tagger's training data was."""
        return self.tag([self._segmenter.record(Record(text=text))])[0]

    def learned(self) -> dict[str, Any]:
        names = [each.name for each in fields(self) if each.name not in ("settings", "card")]
        return {name: getattr(self, name) for name in names}

    @cached_property
    def _segmenter(self) -> "Segmenter":
        from tagging.text.segmentation import Segmenter

        return Segmenter(**self.card.get("segmenter", {}))


def has_token_tags(records: Sequence[Record], settings: Settings) -> bool:
    return settings.token_tags or any(record.token_tags for record in records)
