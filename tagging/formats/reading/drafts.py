"""Building a document out of sentences that come as words and tags."""

from collections.abc import Sequence
from typing import Any

from tagging.alignment import located, spaced
from tagging.errors import shorten
from tagging.formats.reading.findings import Findings
from tagging.formats.reading.lines import BadLine
from tagging.formats.reading.source import Source
from tagging.formats.reading.tags import TagStyle, spans_of
from tagging.formats.reports import Entry, Rejection
from tagging.records import Record
from tagging.spans import Offsets, Span


class Draft:
    """A document being read. Its words are joined by spaces, and its sentences by line breaks."""

    def __init__(self, line: int, style: TagStyle | None, id: str | None = None) -> None:
        self.line, self.style, self.id = line, style, id  # no style: the file has no tags
        self.length = 0  # where the next sentence will start
        self.texts: list[str] = []
        self.tokens: list[Offsets] = []
        self.sentences: list[Offsets] = []
        self.spans: list[Span] = []
        self.findings = Findings()
        self.meta: dict[str, Any] = {}
        self.fault: BadLine | None = None

    def add(
        self,
        words: Sequence[str],
        tags: Sequence[str],
        lines: Sequence[int],
        raw: str | None = None,
    ) -> None:
        """Add a sentence: each word with its tag and line, and the raw text if the file has it."""
        tokens = located(words, raw, self.length) if raw else None
        if raw and tokens is None:
            self.findings.notes.append(
                f"Line {lines[0]}: the tokens do not spell the sentence's text, so they were "
                "joined by spaces."
            )
        text = raw if raw and tokens else " ".join(words)
        tokens = tokens or spaced(words, self.length)
        if self.style:
            tags = self._standard(self.style, tags, lines)
            token_tags = self.style.scheme is None
            spans = spans_of(tags, tokens, token_tags)
            # On a token layer, a token without a span is unknown already.
            self.spans += [span for span in spans if span.label] if token_tags else spans
            for at, legal in self.style.repairs(tags) if spans else ():
                self.findings.notes.append(
                    f"Line {lines[at]}: read {tags[at]} on “{shorten(words[at])}” as {legal}, "
                    "since the file's scheme does not allow it there."
                )
        self.texts.append(text)
        self.tokens += tokens
        self.sentences.append((tokens[0][0], tokens[-1][1]))
        self.length += len(text) + 1

    @property
    def begun(self) -> bool:
        return bool(self.texts or self.fault)

    def finish(self, source: Source) -> Entry | Rejection:
        if self.fault:
            whose = f" The document that starts on line {self.line} was left out."
            return source.reject(f"{self.fault}{whose}", self.fault.line)
        return source.entry(self.record(), self.line, self.findings)

    def record(self) -> Record:
        token_tags = self.style is not None and self.style.scheme is None
        return Record(
            id=self.id,
            text="\n".join(self.texts),
            meta=self.meta,
            tokens=self.tokens,
            sentences=self.sentences,
            token_tags=token_tags,
            spans=self.spans if self.spans or (self.style and not token_tags) else None,
        )

    def _standard(
        self, style: TagStyle, tags: Sequence[str], lines: Sequence[int]
    ) -> Sequence[str]:
        """The tags in the usual spelling. Raises BadLine for one that is no tag."""
        odd = {tag: usual for tag in set(tags) if (usual := style.standard(tag)) != tag}
        if not odd:
            return tags
        for at, tag in enumerate(tags):
            if tag in odd and odd[tag] is None:
                found = f"“{shorten(tag)}” is not a tag" if tag else "The tag is missing"
                raise BadLine(lines[at], f"{found}: expected O, or B- or I- and a label.")
        if style.scheme and not style.bare:
            self.findings.notes += [
                f"Line {lines[tags.index(tag)]}: read {tag} as {odd[tag]}." for tag in sorted(odd)
            ]
        return [odd.get(tag) or tag for tag in tags]
