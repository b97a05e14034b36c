"""What relabelling, trimming, removing or marking in bulk would do to each document's gold."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from annotation.domain.annotating import marks
from annotation.domain.browsing.concordance import Finder, Occurrence, Occurrences, Text
from annotation.domain.browsing.phrases import Phrase
from annotation.models import Layer, Task
from tagging.errors import InputError
from tagging.gold import Change
from tagging.overlap_index import OverlapIndex
from tagging.spans import Range, Span, lies_in, trim

Verb = Literal["relabel", "trim", "remove", "mark"]


class Edit(NamedTuple):
    change: Change
    problem: str = ""  # why it cannot be made

    @property
    def loses_details(self) -> bool:
        """Whether a value or an attribute goes."""
        before, after = (
            sum((span.value is not None) + len(span.attributes or ()) for span in spans)
            for spans in (self.change.old, self.change.new)
        )
        return after < before


class Editor:
    """`to` is the label to give or, for a trim, the words to leave out."""

    def __init__(self, layer: Layer, asked: Occurrences, verb: Verb, to: str) -> None:
        self._layer, self._asked, self._verb, self._to = layer, asked, verb, to.strip()
        self._finder = Finder(asked) if asked.q else None
        self._words, self._quoting = Phrase(self._to), Phrase(asked.span).pattern
        if verb == "trim" and not self._to:
            raise InputError("Say which words to leave out of the spans, such as “Dr.”.")
        if verb == "mark" and not asked.q:
            raise InputError("Say which phrase to mark.")
        in_use = [label.name for label in layer.label_set.active]
        if verb in ("relabel", "mark") and self._to not in in_use:
            raise InputError(f"Choose one of this layer's labels. It has no “{self._to}” in use.")

    def edits(self, text: Text, task: Task) -> Iterator[Edit]:
        """Those that change nothing are not among them."""
        task.layer = self._layer
        if self._verb in ("relabel", "mark"):  # it may have been renamed or merged meanwhile
            self._to = self._layer.label_named(self._to).name
        changes = list(self._changes(text))
        possible = OverlapIndex({*text.gold, *(span for each in changes for span in each.new)})
        standing = set(text.gold)
        tokens = marks.tokens_for(task) if changes else ()
        for change in changes:
            near = {span for new in change.new for span in possible.at(_widened(text.text, new))}
            beside = standing.intersection(near).difference(change.old, change.new)
            try:
                # Checked with the gold beside it, which a bulk change never cuts or displaces.
                marks.checked(
                    task, [*change.new, *beside], before=[*change.old, *beside], tokens=tokens
                )
            except InputError as error:
                yield Edit(change, str(error))
            else:
                standing.difference_update(change.old)
                standing.update(change.new)
                yield Edit(change)

    def _changes(self, text: Text) -> Iterator[Change]:
        found = self._finder.chosen(text, self._finder.every(text)) if self._finder else []
        if self._verb == "mark":
            yield from filter(None, map(self._marking, found))
            return
        touched = sorted({span for each in found for span in each.spans})
        for span in touched if self._finder else text.gold:
            if self._passes(text.text, span) and (new := self._edited(text.text, span)) != [span]:
                yield Change([span], new)

    def _passes(self, text: str, span: Span) -> bool:
        asked, labels = self._asked, self._layer.label_set
        return (
            (span.unknown or not asked.unknowns)
            and (not asked.label or span.label == labels.by_name[asked.label].name)
            and self._quoting.search(text, span.start, span.end) is not None
        )

    def _edited(self, text: str, span: Span) -> list[Span]:
        if self._verb == "relabel":
            return [self._relabelled(span)]
        return [self._trimmed(text, span)] if self._verb == "trim" else []

    def _relabelled(self, span: Span) -> Span:
        """It keeps the value and the attributes that its new label takes too."""
        if span.label == self._to:
            return span
        labels = self._layer.label_set.by_name
        old, new = labels.get(span.label or ""), labels[self._to]
        if old and old.value_kind != new.value_kind:
            span = replace(span, value=None, value_unknown=False)
        gone = {each["name"] for each in old.attributes} if old else set()
        gone -= {each["name"] for each in new.attributes}
        kept = {name: value for name, value in (span.attributes or {}).items() if name not in gone}
        return replace(span, label=new.name, attributes=kept or None)

    def _trimmed(self, text: str, span: Span) -> Span:
        """Without the words at either edge. A span that holds nothing else stays as it is."""
        quote = text[span.start : span.end]
        first, last = 0, len(quote)
        for place in self._words.places(quote):
            first = place.end if place.start == 0 else first
            last = place.start if place.end == len(quote) else last
        if first >= last or (first, last) == (0, len(quote)):
            return span
        return trim(text, replace(span, start=span.start + first, end=span.start + last)) or span

    def _marking(self, found: Occurrence) -> Change | None:
        place = Range(found.start, found.end)
        same = [span for span in found.spans if (span.start, span.end) == place]
        if any(span.label == self._to for span in same):
            return None
        new = self._relabelled(same[0]) if same else Span(*place, self._to)
        if self._layer.overlap:
            return Change(same[:1], [new])
        return Change([span for span in found.spans if lies_in(span, place)], [new])


def _widened(text: str, span: Span) -> Range:
    """As far as the first character that is no space, on either side."""
    start, end = span.start - 1, span.end + 1
    while start > 0 and text[start].isspace():
        start -= 1
    while end < len(text) and text[end - 1].isspace():
        end += 1
    return Range(start, end)
