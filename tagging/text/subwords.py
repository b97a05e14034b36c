"""A model's pieces: words and their tags cut into them, each with its source offsets."""

import json
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import msgspec
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from tagging.alignment import Aligned
from tagging.errors import InputError, shorten
from tagging.schemes import OUTSIDE, is_entity_tag
from tagging.spans import Offsets

WINDOW = 512
VOCABULARY_SIZES = range(2, 200_001)
RUN = re.compile(r"\S{1,200}")  # learning from one endless word would take quadratic time
# The prefixes of a word's first and last piece, by the word's own. Those between take I.
PROPAGATED = {"B": "BI", "I": "II", "E": "IE", "L": "IL", "S": "BE", "U": "BL"}


class Piece(NamedTuple):
    id: int
    text: str  # as the vocabulary spells it, such as ##vik
    start: int
    end: int


class Window(msgspec.Struct, frozen=True):
    """One input for a model. Every list has an item for each piece, special ones included."""

    ids: list[int]
    pieces: list[str]
    offsets: list[Offsets]  # in the source; (0, 0) for a special piece
    words: list[int | None]  # the index of the piece's token; None for a special piece
    tags: list[str | None]  # None where there is nothing to learn, which training writes as -100


class Subwords:
    """A Hugging Face tokenizer, used a word at a time as token classifiers use it."""

    def __init__(self, serialized: str) -> None:
        """`serialized` is the text of a tokenizer.json."""
        self.serialized = serialized
        self._tokenizer = tokenizer = Tokenizer.from_str(serialized)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a document is text
        sample = tokenizer.encode("a")
        framed = [Piece(*each, 0, 0) for each in zip(sample.ids, sample.tokens, strict=True)]
        inner = [at for at, sequence in enumerate(sample.sequence_ids) if sequence is not None]
        self._opening, self._closing = (
            (framed[: inner[0]], framed[inner[-1] + 1 :]) if inner else (framed, [])
        )
        tokenizer.post_processor = None  # it would shift offsets, and its framing is now known
        # A byte-level vocabulary knows a word's start only by the space before it.
        self._space = " " if "ByteLevel" in repr(tokenizer.pre_tokenizer) else ""
        self._cut = lru_cache(maxsize=100_000)(self._cut_word)

    @classmethod
    def load(cls, name: str) -> "Subwords":
        """From a tokenizer.json, a folder that holds one, or a model's name on the hub."""
        try:
            path = Path(name).expanduser()
            if path.exists():
                return cls((path / "tokenizer.json" if path.is_dir() else path).read_text("utf-8"))
            return cls(Tokenizer.from_pretrained(name).to_str())
        except Exception as error:  # the library raises plain Exception
            raise InputError(
                f"The tokenizer “{shorten(name)}” cannot be loaded ({type(error).__name__}). Give "
                "a tokenizer.json, a folder that holds one, or the name of a model that has one "
                "on the Hugging Face hub, which must be within reach."
            ) from error

    @classmethod
    def train(cls, texts: Iterable[str], size: int) -> "Subwords":
        """Learn a byte-pair vocabulary. It keeps every character, even past `size` pieces."""
        if size not in VOCABULARY_SIZES:
            raise InputError(f"A vocabulary has from 2 to {VOCABULARY_SIZES[-1]:,} pieces.")
        tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
        tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
        trainer = trainers.BpeTrainer(
            vocab_size=size, min_frequency=2, special_tokens=["[UNK]"], show_progress=False
        )
        # The library would read `texts` on other threads, where a database cursor must not go.
        runs = Counter(run for text in texts for run in RUN.findall(text))
        tokenizer.train_from_iterator(runs.elements(), trainer)
        return cls(tokenizer.to_str())

    def merges(self) -> list[tuple[str, str]]:
        """A byte-pair vocabulary's merges, in the order in which they were learned."""
        model = json.loads(self._tokenizer.to_str())["model"]
        return [(left, right) for left, right in model.get("merges", ())]

    def pieces(self, token: Offsets, word: str) -> list[Piece]:
        """The pieces of one token, whose normalized form is `word`."""
        start, end = token
        if len(word) != end - start:  # no piece of such a form has characters of its own
            return [Piece(id, piece, start, end) for id, piece, _, _ in self._cut(word)]
        return [Piece(id, piece, start + a, start + b) for id, piece, a, b in self._cut(word)]

    def _cut_word(self, word: str) -> list[Piece]:
        cut = self._tokenizer.encode(self._space + word, add_special_tokens=False)
        if not cut.ids:  # the tokenizer drops the word, and its tag would go with it
            cut = self._tokenizer.encode(self._space + "_", add_special_tokens=False)
        if not cut.ids:
            raise InputError(f"The tokenizer has no piece for “{shorten(word)}”, not even unknown.")
        starts = [max(start - len(self._space), 0) for start, _ in cut.offsets]
        ends = [end - len(self._space) for _, end in cut.offsets]
        # The pieces cover the word even if the tokenizer strips an accent from its edge.
        starts, ends = [0, *starts[1:]], [*ends[:-1], len(word)]
        return list(map(Piece, cut.ids, cut.tokens, starts, ends))

    def windows(
        self,
        aligned: Aligned,
        tags: Sequence[str | None] | None = None,
        *,
        strategy: str = "first",
        length: int = WINDOW,
    ) -> list[Window]:
        """A whole document as inputs of at most `length` pieces, none of which cuts a span.

        `tags` has one tag a token, of any scheme, or None for a token that is masked. By the
        strategy "first" only a word's first piece gets it, and by "propagate" they all do.
        """
        cut = list(map(self.pieces, aligned.tokens, aligned.words))
        pieces = [piece for word in cut for piece in word]
        words = [index for index, word in enumerate(cut) for _ in word]
        spread = [
            each
            for word, tag in zip(cut, tags or [None] * len(cut), strict=True)
            for each in _spread(tag, len(word), strategy)
        ]
        room = length - len(self._opening) - len(self._closing)
        before, after = [None] * len(self._opening), [None] * len(self._closing)
        windows = []
        for start, end in _pack(aligned, [0, *accumulate(map(len, cut))], room):
            framed = [*self._opening, *pieces[start:end], *self._closing]
            windows.append(
                Window(
                    ids=[piece.id for piece in framed],
                    pieces=[piece.text for piece in framed],
                    offsets=[(piece.start, piece.end) for piece in framed],
                    words=[*before, *words[start:end], *after],
                    tags=[*before, *spread[start:end], *after],
                )
            )
        return windows


def _spread(tag: str | None, count: int, strategy: str) -> list[str | None]:
    if strategy == "first" or count == 1:
        return [tag] + [None] * (count - 1)
    if tag is None or tag == OUTSIDE or not is_entity_tag(tag):
        return [tag] * count
    ends = PROPAGATED[tag[0]]
    return [prefix + tag[1:] for prefix in ends[0] + "I" * (count - 2) + ends[1]]


def _pack(aligned: Aligned, edges: list[int], room: int) -> Iterator[Offsets]:
    """Ranges of pieces, given where each word's begin. They end with a sentence, or a word."""
    if room < 1:
        raise InputError("The window is too short to hold anything but its special pieces.")
    inside = {at for a, b in aligned.ranges for at in range(edges[a] + 1, edges[b])}
    sentence_ends = [0, *(edges[after] for _, after in aligned.sentences)]
    word_ends = [edge for edge in edges if edge not in inside]
    start = 0
    while start < edges[-1]:
        limit = start + room
        best = (ends[bisect_right(ends, limit) - 1] for ends in (sentence_ends, word_ends))
        end = next((each for each in best if each > start), limit)
        if end in inside:
            word = bisect_right(edges, start) - 1
            raise InputError(
                f"The span that starts with “{shorten(aligned.words[word])}” at "
                f"{aligned.tokens[word][0]} does not fit in a window of {room} pieces."
            )
        yield start, end
        start = end
