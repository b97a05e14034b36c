"""Someone's token-classification model, used as it is.

It reads the source text with its own tokenizer, as it was trained to. A word has the tag of its
first piece, and a span's confidence is the mean over its words, as in the transformers pipeline.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Any, NamedTuple, Self

import torch

from tagging.alignment import TokenIndex
from tagging.errors import InputError
from tagging.records import Record
from tagging.schemes import OUTSIDE, decode, is_entity_tag
from tagging.spans import Span, trim
from tagging.taggers.base import Progress, Tagger, has_token_tags
from tagging.taggers.pretrained import Transformer
from tagging.taggers.settings import Settings

RECORDS_AT_ONCE = 256


class Word(NamedTuple):
    start: int
    end: int
    piece: int  # its first


@dataclass(kw_only=True, eq=False, repr=False)
class HubTagger(Tagger):
    @classmethod
    def learn(cls, records: Sequence[Record], settings: Settings, progress: Progress) -> Self:
        if not settings.model:
            raise InputError(
                "The hub tagger needs the setting “model”: a folder, or a name on the Hugging Face "
                "Hub such as dslim/bert-base-NER."
            )
        theirs = {tag[2:] for tag in _tags(settings.model) if tag != OUTSIDE}
        if strangers := sorted(settings.label_map.keys() - theirs):
            raise InputError(
                f"The label map names “{strangers[0]}”, which the model does not have. "
                f"Its labels are: {', '.join(sorted(theirs))}."
            )
        labels = sorted({settings.label_map.get(label, label) for label in theirs} - {""})
        return cls(settings=settings, labels=labels, token_tags=has_token_tags(records, settings))

    def tag(self, records: Sequence[Record]) -> list[list[Span]]:
        classifier, found = _classifier(self.settings.model), []
        for at in range(0, len(records), RECORDS_AT_ONCE):
            batch = records[at : at + RECORDS_AT_ONCE]
            texts = [record.text for record in batch]
            cut = classifier.tokenizer(texts, add_special_tokens=False, split_special_tokens=True)
            chances = classifier.read(cut["input_ids"], lambda output: output.logits.softmax(-1))
            found += list(map(self._spans, batch, cut.encodings, chances))
        return found

    def _spans(self, record: Record, pieces: Any, chances: Any) -> list[Span]:
        words = _tokens(record, pieces) if self.token_tags else _words(record, pieces)
        best, numbers = chances[[word.piece for word in words]].max(dim=1)
        tags, sure = [self._tags[number] for number in numbers.tolist()], best.tolist()
        if self.token_tags:
            tags = [tag if tag == OUTSIDE else f"S{tag[1:]}" for tag in tags]
        spans = []
        for first, after, theirs in decode(tags):
            start, end = words[first].start, words[after - 1].end
            if (label := self.settings.label_map.get(theirs, theirs)) and start < end:
                span = Span(start, end, label, confidence=round(fmean(sure[first:after]), 4))
                spans.append(trim(record.text, span))
        return [span for span in spans if span]

    @cached_property
    def _tags(self) -> list[str]:
        return _tags(self.settings.model)


@lru_cache(maxsize=1)
def _classifier(name: str) -> Transformer:
    classifier = Transformer(name, "AutoModelForTokenClassification", dtype=torch.float32)
    if classifier.untrained:
        raise InputError(
            f"The model “{name}” was not trained to tag tokens. Choose a token-classification "
            "model, or give this one to the encoder tagger, which learns from gold."
        )
    return classifier


def _tags(name: str) -> list[str]:
    """The model's tags in order. One with no prefix gets I-, so that neighbours make one span."""
    tags = _classifier(name).model.config.id2label
    return [tags[at] if is_entity_tag(tags[at]) else f"I-{tags[at]}" for at in range(len(tags))]


def _words(record: Record, pieces: Any) -> list[Word]:
    """The model's words. Where it knows only spaces, as in Chinese, the record's tokens help."""
    starts = {start for start, _ in record.tokens or ()}
    words: list[Word] = []
    owner = None
    rows = zip(pieces.offsets, pieces.word_ids, pieces.tokens, strict=True)
    for at, ((start, end), word, piece) in enumerate(rows):
        quote = record.text[start:end]  # which may begin with the space before its word
        first = end - len(quote.lstrip()) if quote.strip() else start
        opens = word != owner or (first in starts and not piece.startswith("##"))
        if not words or (opens and start >= words[-1].end):
            words.append(Word(start, end, at))
        else:
            words[-1] = words[-1]._replace(end=max(end, words[-1].end))
        owner = word
    return words


def _tokens(record: Record, pieces: Any) -> list[Word]:
    """The record's tokens, each with the first piece that touches it."""
    tokens = record.tokens or []
    index = TokenIndex(tokens)
    firsts: dict[int, int] = {}
    for at, (start, end) in enumerate(pieces.offsets):
        for token in range(*index.touching(start, end)):
            firsts.setdefault(token, at)
    return [Word(*tokens[token], piece) for token, piece in sorted(firsts.items())]
