"""The peers of the tagger benchmarks."""

import random
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite

from tagging.formats.writing.rows import rows_of
from tagging.records import Record
from tagging.schemes import SCHEMES, Chunk, decode
from tagging.spans import Span
from tagging.taggers.shapes import outline, shapes


class Crfsuite:
    """python-crfsuite with L1 and L2 of 0.1, and 100 steps of L-BFGS.

    The lean features are those of its tutorial. The usual ones add prefixes, shapes and reach.
    """

    def __init__(self, records: Sequence[Record], *, lean: bool = False) -> None:
        self._features = _lean_features if lean else _usual_features
        trainer = pycrfsuite.Trainer(verbose=False)
        for record in records:
            trainer.append(self._features(record.words()), _tags(record))
        trainer.set_params(
            {"c1": 0.1, "c2": 0.1, "max_iterations": 100, "feature.possible_transitions": True}
        )
        self._tagger = pycrfsuite.Tagger()
        with TemporaryDirectory() as folder:
            trainer.train(str(Path(folder, "model")))
            self._tagger.open(str(Path(folder, "model")))

    def tags(self, records: Sequence[Record]) -> list[list[str]]:
        return [self._tagger.tag(self._features(record.words())) for record in records]

    def tag(self, records: Sequence[Record]) -> list[list[Span]]:
        found = []
        for record, tags in zip(records, self.tags(records), strict=True):
            chunks = decode([f"S-{tag}" for tag in tags] if record.token_tags else tags)
            found.append(_spans(record, chunks))
        return found


def _lean_features(words: list[str]) -> list[list[str]]:
    rows = []
    for at, word in enumerate(words):
        row = ["bias", f"lower={word.lower()}", f"end3={word[-3:]}", f"end2={word[-2:]}"]
        row += f"upper={word.isupper()}", f"title={word.istitle()}", f"digit={word.isdigit()}"
        for step in (-1, 1):
            if 0 <= at + step < len(words):
                near = words[at + step]
                row += f"{step}:lower={near.lower()}", f"{step}:title={near.istitle()}"
                row.append(f"{step}:upper={near.isupper()}")
            else:
                row.append(f"{step}:edge")
        rows.append(row)
    return rows


def _usual_features(words: list[str]) -> list[list[str]]:
    rows, outlines = _lean_features(words), list(map(outline, shapes(words)))
    for at, (word, row) in enumerate(zip(words, rows, strict=True)):
        row += f"start2={word[:2]}", f"start3={word[:3]}", f"shape={outlines[at]}"
        for step in (-2, -1, 1, 2):
            if 0 <= at + step < len(words):
                row.append(f"{step}:shape={outlines[at + step]}")
                if abs(step) == 2:
                    row.append(f"{step}:lower={words[at + step].lower()}")
    return rows


def _tags(record: Record, scheme: str = "bio") -> list[str]:
    return rows_of(record, SCHEMES[scheme]).tags


def _spans(record: Record, chunks: Sequence[Chunk]) -> list[Span]:
    tokens = record.tokens or []
    return [Span(tokens[first][0], tokens[after - 1][1], label) for first, after, label in chunks]


class BlankSpacy:
    """spaCy's entity recognizer with no vectors: 20 passes, batches of 16, dropout 0.1."""

    def __init__(self, records: Sequence[Record], seed: int) -> None:
        import spacy

        spacy.util.fix_random_seed(seed)
        self._nlp = spacy.blank("en")
        self._nlp.add_pipe("ner")
        examples = [
            spacy.training.Example.from_dict(
                self._document(record), {"entities": _tags(record, "bilou")}
            )
            for record in records
        ]
        optimizer = self._nlp.initialize(lambda: examples)
        for _ in range(20):
            random.shuffle(examples)
            for batch in spacy.util.minibatch(examples, 16):
                self._nlp.update(batch, drop=0.1, sgd=optimizer)

    def _document(self, record: Record):
        from spacy.tokens import Doc

        return Doc(self._nlp.vocab, words=record.words())

    def tag(self, records: Sequence[Record]) -> list[list[Span]]:
        documents = self._nlp.pipe(map(self._document, records))
        return [
            _spans(record, [Chunk(each.start, each.end, each.label_) for each in document.ents])
            for record, document in zip(records, documents, strict=True)
        ]
