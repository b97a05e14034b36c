"""Record: the one value that every format reads into and writes from.

Its JSON form is the native format, so a field added here is exported and imported with it.
"""

from typing import Any, Literal

import msgspec

from tagging.spans import Offsets, Span


class Work(msgspec.Struct, frozen=True, omit_defaults=True):
    """One annotator's spans on one document."""

    annotator: str
    spans: list[Span]
    state: Literal["submitted", "draft", "skipped"] = "submitted"
    note: str = ""  # why it was skipped, or a flag for the adjudicator
    seconds: float = 0.0
    check: bool = False  # a hidden check, which never counts towards gold or agreement
    unasked: tuple[str, ...] = ()  # labels added after this work: it says nothing about them
    suggested: bool = False  # the annotator was shown suggestions
    dismissed: list[Span] = []  # the suggestions that they turned down
    returned: str = ""  # why an adjudicator sent it back


class Ruling(msgspec.Struct, frozen=True, omit_defaults=True):
    """An adjudicator's decision about one range of a document."""

    start: int
    end: int
    spans: list[Span]  # the answer; none means "no entity"
    weighed: list[Span] = []  # what was turned down, unless it is in the answer
    spared: list[Span] = []  # gold in the range that the decision left alone
    by: str = ""
    reason: str = ""
    bulk: bool = False


class Record(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """A document with all that one layer knows of it."""

    id: str | None = None
    text: str
    group: str = ""
    time: str | None = None  # ISO 8601: a date, or a date and time
    split: str = ""
    predecessor: str = ""  # the id of the document whose text this one corrects
    meta: dict[str, Any] = {}
    tokens: list[Offsets] | None = None
    sentences: list[Offsets] | None = None  # code-point ranges, each of whole tokens
    forms: list[str] | None = None  # the tokens as normalized, where that changed any
    normalization: tuple[str, ...] = ()  # the steps that gave those forms
    token_tags: bool = False  # the spans are one tag a token, such as parts of speech
    spans: list[Span] | None = None  # gold: None is "not annotated", [] is "no entities"
    unasked: tuple[str, ...] = ()  # labels that the gold says nothing about
    derived: bool = False  # the gold follows from the annotations and decisions below
    wanted: int = 1  # how many annotators the task asks for
    review: bool = False  # an adjudicator has yet to read it
    unreviewed: list[Span] | None = None  # gold from a file, which waits for that review
    flagged: bool = False  # an annotator's note is unread
    annotations: list[Work] = []
    decisions: list[Ruling] = []
    suggestions: list[Span] | None = None
    label_scheme: dict[str, Any] = {}  # the layer's labels and guidelines, once in a file

    def words(self) -> list[str]:
        """The tokens as a tagger or a token-based file sees them."""
        return self.forms or [self.text[start:end] for start, end in self.tokens or ()]

    def submitted(self) -> list[Work]:
        """The annotations that count."""
        return [work for work in self.annotations if work.state == "submitted" and not work.check]
