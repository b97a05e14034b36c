"""Writing a folder that `datasets.load_dataset` opens: a file for each split, and a card."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import msgspec
from msgspec.structs import replace

from tagging.alignment import Aligned
from tagging.errors import InputError
from tagging.formats.options import WriteOptions
from tagging.formats.reading.tags import MASK, spans_of
from tagging.formats.writing.base import BaseWriter
from tagging.formats.writing.rows import Rows, rows_of
from tagging.records import Record
from tagging.schemes import OUTSIDE, SCHEMES
from tagging.spans import Offsets

IGNORED = -100  # the label that PyTorch's losses skip
# A document without a split is one to train on.
_SPLITS = {"": "train", "train": "train", "dev": "validation", "test": "test", "held": "held"}


class Piece(NamedTuple):
    lines: bytes
    rows: Rows


class Writer(BaseWriter[Piece]):
    """A row is a sentence or, with a tokenizer, a window of whole sentences."""

    holds = frozenset({"groups"})
    masks = True

    def __init__(self, options: WriteOptions) -> None:
        super().__init__(options)
        self.scheme = SCHEMES[options.scheme]
        self.key = ""  # of the tags: the first record says which kind they are
        self.numbers = {MASK: IGNORED}
        self.names = {IGNORED: MASK}
        self.subwords = None
        if options.tokenizer:
            from tagging.text.subwords import Subwords

            self.subwords = Subwords.load(options.tokenizer)

    def encode(self, record: Record, notes: list[str]) -> Piece:
        # Sentences meet inside a window, so there they are tagged as one run.
        rows = rows_of(replace(record, sentences=None) if self.subwords else record, self.scheme)
        if not self.key:
            self.key = "pos_tags" if record.token_tags else "ner_tags"
            self._number(self._tags_of(self.options.labels, record))
        labels = (span.label or "" for span in record.spans or () if not span.unknown)
        self._number(self._tags_of(labels, record))
        parts = self._windows(record, rows) if self.subwords else self._sentences(rows)
        about = {"id": record.id, "group": record.group}
        return Piece(b"".join(msgspec.json.encode(about | part) + b"\n" for part in parts), rows)

    def decode(self, piece: Piece) -> Record:
        parts = [msgspec.json.decode(line) for line in piece.lines.splitlines()]
        words = [word for part in parts for word in part["tokens"]]
        tags = [[self.names[number] for number in part[self.key]] for part in parts]
        if not self.subwords:
            return piece.rows.read_back(words, tags)
        back = piece.rows.read_back(words, [[tag for each in tags for tag in each]])
        places, first_tags = self._words_of_pieces(parts)
        if spans_of(first_tags, places, piece.rows.record.token_tags) != back.spans:
            raise InputError("Its pieces' labels differ from its words' tags.")
        return back

    def save(self, pieces: Iterable[Piece], target: Path) -> None:
        (target / "data").mkdir()
        files: dict[str, BinaryIO] = {}
        with ExitStack() as stack:
            for piece in pieces:
                if (split := _SPLITS[piece.rows.record.split]) not in files:
                    files[split] = stack.enter_context((target / f"data/{split}.jsonl").open("wb"))
                files[split].write(piece.lines)
        splits = [split for split in dict.fromkeys(_SPLITS.values()) if split in files]
        (target / "README.md").write_bytes(self._card(splits).encode())

    def _tags_of(self, labels: Iterable[str], record: Record) -> list[str]:
        if record.token_tags:
            return list(labels)
        scheme = self.scheme
        prefixes = (scheme.after_same or scheme.first, "I", scheme.last, scheme.single)
        return [OUTSIDE, *(f"{prefix}-{label}" for label in labels for prefix in prefixes)]

    def _number(self, tags: Iterable[str]) -> None:
        for tag in tags:
            if tag not in self.numbers:
                self.numbers[tag] = number = len(self.numbers) - 1  # the mask is not counted
                self.names[number] = tag

    def _words(self, rows: Rows, first: int, after: int) -> dict[str, Any]:
        tags = [self.numbers[tag] for tag in rows.tags[first:after]]
        return {"tokens": rows.words[first:after], self.key: tags}

    def _sentences(self, rows: Rows) -> Iterator[dict[str, Any]]:
        for count, (first, after) in enumerate(rows.sentences):
            words = self._words(rows, first, after)
            yield {"sentence": count, **words, "offsets": rows.tokens[first:after]}

    def _windows(self, record: Record, rows: Rows) -> Iterator[dict[str, Any]]:
        assert self.subwords
        tags = [None if tag == MASK else tag for tag in rows.tags]
        aligned = Aligned(record, record.spans or [])
        first = 0
        windows = self.subwords.windows(aligned, tags, strategy=self.options.subwords)
        for count, window in enumerate(windows):
            after = max(word for word in window.words if word is not None) + 1
            labels = [tag or MASK for tag in window.tags]
            self._number(labels)
            yield {
                "window": count,
                **self._words(rows, first, after),
                "input_ids": window.ids,
                "attention_mask": [1] * len(window.ids),
                "labels": [self.numbers[tag] for tag in labels],
                "pieces": window.pieces,
                "offsets": window.offsets,
                # A word longer than a window belongs to the one where it starts.
                "word_ids": [None if w is None or w < first else w - first for w in window.words],
            }
            first = after

    def _words_of_pieces(self, parts: list[dict[str, Any]]) -> tuple[list[Offsets], list[str]]:
        """Each word's place as its pieces give it, and its first piece's tag."""
        places: list[Offsets] = []
        tags = []
        for part in parts:
            last = None
            for word, (start, end), number in zip(
                part["word_ids"], part["offsets"], part["labels"], strict=True
            ):
                if word is not None and word != last:
                    places.append((start, end))
                    tags.append(self.names[number])
                elif end:
                    places[-1] = (places[-1][0], end)
                last = word
        return places, tags

    def _card(self, splits: list[str]) -> str:
        """Its header tells `datasets` the files and the features. JSON strings are valid YAML."""
        names = (tag for tag in self.numbers if tag != MASK)
        classes = "\n      class_label:\n        names:" + "".join(
            f"\n          '{number}': {json.dumps(name, ensure_ascii=not name.isprintable())}"
            for number, name in enumerate(names)
        )
        features = {
            "id": "dtype: string",
            "group": "dtype: string",
            "window" if self.subwords else "sentence": "dtype: int32",
            "tokens": "sequence: string",
            self.key or "ner_tags": f"sequence:{classes}",
            "offsets": "sequence:\n      sequence: int32",
        }
        if self.subwords:
            numbers = ("input_ids", "attention_mask", "word_ids")
            features |= dict.fromkeys(numbers, "sequence: int32")
            features |= {"labels": f"sequence:{classes}", "pieces": "sequence: string"}
        return "".join(
            [
                "---\ntask_categories:\n- token-classification\n",
                "configs:\n- config_name: default\n  data_files:\n",
                *(f"  - split: {split}\n    path: data/{split}.jsonl\n" for split in splits),
                "dataset_info:\n  features:\n",
                *(f"  - name: {name}\n    {kind}\n" for name, kind in features.items()),
                "---\n\nExported from Goldspan. Open this folder with `datasets.load_dataset`.\n\n",
                "`offsets` are ranges of Unicode code points in the source document. ",
                f"A tag of {IGNORED} is masked: there is nothing to learn from it.\n",
            ]
        )
