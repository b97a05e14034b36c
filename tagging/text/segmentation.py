"""From a text to its tokens, sentences and normalized forms, all in the source's offsets."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from tagging import extras
from tagging.errors import InputError, check_choice, converted
from tagging.records import Record
from tagging.spans import Offsets
from tagging.text import graphemes
from tagging.text.normalization import STEPS, form_of, normalize
from tagging.text.sentences import find_sentences, starting_at
from tagging.text.words import word_tokenizer

__all__ = ["STEPS", "TOKENIZERS", "Segmenter", "Segments"]

# Raise this with any change to the rules that can move a token, a sentence or a form.
RULES_VERSION = "1"

Tokenize = Callable[[str], list[Offsets]]


class Segments(msgspec.Struct, frozen=True):
    tokens: list[Offsets]
    sentences: list[Offsets]  # code-point ranges, each of whole tokens
    forms: list[str] | None = None  # the tokens as normalized, where that changed any


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    abbreviations: tuple[str, ...] = ()
    language: str = "en"

    def stems(self) -> frozenset[str]:
        """The abbreviations as the rules compare them, however they were typed."""
        words = " ".join(self.abbreviations).split()
        return frozenset(word.removesuffix(".").casefold() for word in words) - {""}


class Tokenizer(NamedTuple):
    description: str
    build: Callable[[Settings], Tokenize]
    libraries: tuple[str, ...] = ()


def _words(settings: Settings) -> Tokenize:
    # Built on first use, which documents that bring their own tokens never pay for.
    stems = settings.stems()
    return lambda text: word_tokenizer(stems)(text)


def _spacy(settings: Settings) -> Tokenize:
    spacy = extras.spacy()
    if not (settings.language.isascii() and settings.language.isalpha()):
        raise InputError(f"spaCy cannot tokenize “{settings.language}”. Give a code, such as en.")
    try:
        tokenizer = spacy.blank(settings.language).tokenizer
    except (ImportError, AttributeError) as error:
        raise InputError(f"spaCy cannot tokenize “{settings.language}”: {error}") from None
    if hasattr(tokenizer, "add_special_case"):
        for stem in settings.stems():
            for word in (stem, stem.title(), stem.upper()):
                tokenizer.add_special_case(f"{word}.", [{"ORTH": f"{word}."}])
    return lambda text: [
        (token.idx + start, token.idx + end)
        for token in tokenizer(text)
        for start, end in graphemes.runs(token.text)
    ]


TOKENIZERS = {
    "supplied": Tokenizer("The tokens that a document came with, or else words.", _words),
    "words": Tokenizer("Words, numbers, codes, addresses, emoji and punctuation.", _words),
    "whitespace": Tokenizer("Whatever lies between whitespace.", lambda _: graphemes.runs),
    "characters": Tokenizer("Each character, with its accents.", lambda _: graphemes.graphemes),
    "spacy": Tokenizer("spaCy's rules for a language.", _spacy, libraries=("spacy",)),
}


class Segmenter:
    """One version of the text contract: normalization steps, a tokenizer and its settings."""

    def __init__(
        self,
        normalize: Sequence[str] = (),
        tokenizer: str = "words",
        settings: Mapping[str, Any] = {},
    ) -> None:
        for step in normalize:
            check_choice("normalization step", step, STEPS)
        check_choice("tokenizer", tokenizer, TOKENIZERS)
        checked = converted(settings, Settings, "The tokenizer's settings cannot be used")
        self.steps = tuple(normalize)
        self.tokenizer = tokenizer
        self._form = lru_cache(maxsize=100_000)(partial(form_of, steps=self.steps))
        self._abbreviations = checked.stems()
        self._tokenize = TOKENIZERS[tokenizer].build(checked)

    def libraries(self) -> dict[str, str]:
        """The versions of everything that the output depends on."""
        names = ("regex", *TOKENIZERS[self.tokenizer].libraries)
        fixed = {"rules": RULES_VERSION, "unicode": unicodedata.unidata_version}
        return fixed | {name: version(name) for name in names}

    def segment(
        self,
        text: str,
        tokens: list[Offsets] | None = None,
        sentences: list[Offsets] | None = None,
    ) -> Segments:
        """`tokens` and `sentences` are those that the document came with, if any."""
        if self.tokenizer != "supplied":
            tokens = sentences = None
        if not tokens:
            tokens = self._tokens(text)
            sentences = sentences and starting_at(tokens, (start for start, _ in sentences))
        sentences = sentences or find_sentences(text, tokens, self._abbreviations)
        return Segments(tokens, sentences, self.forms(text, tokens))

    def _tokens(self, text: str) -> list[Offsets]:
        # Capitals tell a code or an initial from a word, so case is folded only in the forms.
        normalized = normalize(text, [step for step in self.steps if step != "casefold"])
        tokens = self._tokenize(normalized.text)
        if normalized.maps or not text.isascii():
            return _whole(text, normalized.source(tokens))
        return tokens

    def forms(self, text: str, tokens: Sequence[Offsets]) -> list[str] | None:
        """The tokens as normalized, or None if that changes none of them."""
        if not self.steps:
            return None
        words = [text[start:end] for start, end in tokens]
        forms = list(map(self._form, words))
        return None if forms == words else forms

    def record(self, record: Record) -> Record:
        """The record with its tokens, sentences and forms filled in."""
        found = self.segment(record.text, record.tokens, record.sentences)
        steps = self.steps if found.forms else ()
        return replace(record, **asdict(found), normalization=steps)


def _whole(text: str, tokens: list[Offsets]) -> list[Offsets]:
    """Tokens widened to whole graphemes of the source, and joined where they then share one."""
    inside = graphemes.insides(text)
    whole: list[Offsets] = []
    for start, end in tokens:
        if inside:
            start = inside[start][0] if start in inside else start
            end = inside[end][1] if end in inside else end
        if text[start].isspace():  # normalization took an accent together with the space under it
            start = end - len(text[start:end].lstrip())
        if whole and start < whole[-1][1]:
            start = whole.pop()[0]
        if start < end:
            whole.append((start, end))
    return whole
