"""Patterns that people upload: spaCy's and Prodigy's, regular expressions, and lists of terms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from math import prod
from typing import Any

import msgspec
import regex

from tagging.errors import InputError, converted, shorten
from tagging.rules import is_punctuation
from tagging.spans import Offsets
from tagging.taggers.shapes import shapes

SECONDS = 1.0  # for one regular expression on up to a million characters
LONGEST_MATCH = 50  # tokens
MOST_REPEATS = 10_000  # `regex` unrolls counted repeats when it compiles them
# A call that takes no text first fills the memory sooner than the time runs out.
_RECURSION = regex.compile(r"(?<!\\)(\\\\)*\(\?(R|[-+]?\d|&|P[>&])")

Test = Callable[[str], bool]

ATTRIBUTES: dict[str, Callable[[str], Any]] = {
    "TEXT": str,
    "ORTH": str,
    "LOWER": str.lower,
    "LENGTH": len,
    "SHAPE": lambda word: shapes([word])[0],
    "IS_ALPHA": str.isalpha,
    "IS_ASCII": str.isascii,
    "IS_DIGIT": str.isdigit,
    "IS_LOWER": str.islower,
    "IS_TITLE": str.istitle,
    "IS_UPPER": str.isupper,
    "IS_PUNCT": lambda word: all(map(is_punctuation, word)),
    "LIKE_NUM": lambda word: bool(regex.fullmatch(r"[-+]?\d+([.,/]\d+)*", word)),
}
# The fewest and the most tokens that each operator takes.
OPERATORS = {"": (1, 1), "?": (0, 1), "+": (1, LONGEST_MATCH), "*": (0, LONGEST_MATCH)}


@dataclass(frozen=True)
class Term:
    label: str
    text: str
    any_case: bool


@dataclass(frozen=True)
class TextPattern:
    label: str
    expression: "regex.Pattern[str]"

    def matches(self, text: str) -> list[Offsets]:
        with _in_time(self.expression):
            found = self.expression.finditer(text, timeout=SECONDS * max(1, len(text) / 1e6))
            return [match.span() for match in found if match[0]]


@dataclass(frozen=True)
class TokenPattern:
    label: str
    steps: list[tuple[list[Test], int, int]]  # each with the fewest and most tokens that it takes

    def matches(self, words: Sequence[str]) -> Iterator[Offsets]:
        """The longest match from each token, as the first token and the one after the last."""
        types = set(words)
        passing = [{w for w in types if all(test(w) for test in tests)} for tests, *_ in self.steps]
        for first in range(len(words)):
            reached, limit = {first}, min(len(words), first + LONGEST_MATCH)
            for passes, (_, fewest, most) in zip(passing, self.steps, strict=True):
                front, reached = reached, set() if fewest else set(reached)
                for _ in range(most):
                    front = {at + 1 for at in front if at < limit and words[at] in passes} - reached
                    if not front:
                        break
                    reached |= front
            if (after := max(reached, default=first)) > first:
                yield first, after


class _Entry(msgspec.Struct):
    label: str
    pattern: str | list[dict[str, Any]] = ""
    regex: str = ""


def read_patterns(text: str, label: str = "") -> list[dict[str, Any]]:
    """The `patterns` setting for a file's text, or an error that names the first bad line.

    A line is a JSON pattern, a term of `label`, or a term, a tab and its own label.
    """
    entries = []
    for number, line in enumerate(StringIO(text.removeprefix("\ufeff"), newline=None), 1):
        if line := line.strip():
            try:
                entries.append(_read_line(line, label))
                compile_pattern(entries[-1])
            except (InputError, msgspec.DecodeError) as error:
                raise InputError(f"Line {number} of the patterns: {error}") from None
    return entries


def _read_line(line: str, label: str) -> dict[str, Any]:
    if line.startswith("{"):
        return msgspec.json.decode(line, type=dict[str, Any])
    term, _, own_label = map(str.strip, line.partition("\t"))
    if not (label := own_label or label):
        raise InputError(f"“{shorten(term)}” has no label. Choose one, or add it after a tab.")
    # "US" is not "us", but any other term is the same in any case.
    return {"label": label, "pattern": term if term.isupper() else [{"lower": term.lower()}]}


def compile_pattern(given: Mapping[str, Any]) -> Term | TextPattern | TokenPattern:
    entry = converted(given, _Entry, "This is not a pattern")
    if not entry.label.strip() or bool(entry.pattern) == bool(entry.regex):
        raise InputError("A pattern needs a “label”, and either a “pattern” or a “regex”.")
    if entry.regex:
        return TextPattern(entry.label, _expression(entry.regex))
    if isinstance(entry.pattern, str):
        return Term(entry.label, entry.pattern, any_case=False)
    tokens = [{key.upper(): value for key, value in token.items()} for token in entry.pattern]
    # As terms, plain words match however the text was tokenized, and any number of them is quick.
    for key in ("LOWER", "TEXT", "ORTH"):
        if all(token.keys() == {key} and isinstance(token[key], str) for token in tokens):
            return Term(entry.label, " ".join(token[key] for token in tokens), key == "LOWER")
    return TokenPattern(entry.label, [_step(token) for token in tokens])


def _step(token: dict[str, Any]) -> tuple[list[Test], int, int]:
    operator = str(token.pop("OP", ""))
    if operator not in OPERATORS:
        raise InputError(f"The operator “{operator}” is not supported. Use ?, + or *.")
    tests = []
    for name, wanted in token.items():
        if name not in ATTRIBUTES:
            raise InputError(f"A token has no “{name}” here. Use: {', '.join(ATTRIBUTES)}.")
        conditions = wanted.items() if isinstance(wanted, dict) else [("IN", [wanted])]
        tests += [_test(ATTRIBUTES[name], how.upper(), value) for how, value in conditions]
    return tests, *OPERATORS[operator]


def _test(attribute: Callable[[str], Any], how: str, value: Any) -> Test:
    if how in ("IN", "NOT_IN") and isinstance(value, list):
        return lambda word: (attribute(word) in value) == (how == "IN")
    if how == "REGEX" and isinstance(value, str):
        expression = _expression(value)

        def found(word: str) -> bool:
            with _in_time(expression):
                return bool(expression.search(str(attribute(word)), timeout=SECONDS))

        return found
    raise InputError(f"“{how}” is not supported. Use IN or NOT_IN with a list, or REGEX.")


def _expression(source: str) -> "regex.Pattern[str]":
    # Repeated groups may nest, so their counts multiply.
    repeats = prod(int(count) or 1 for count in regex.findall(r"\)\{(\d{1,12})", source))
    longest = max(map(int, regex.findall(r"\{(\d{1,12})", source)), default=1)
    if repeats * longest > MOST_REPEATS * 100 or max(repeats, longest) > MOST_REPEATS:
        raise InputError(f"“{shorten(source)}” repeats over {MOST_REPEATS:,} times. Use + or *.")
    if _RECURSION.search(source):
        raise InputError(f"“{shorten(source)}” calls itself or a group. Write that part out.")
    try:
        return regex.compile(source)
    except (regex.error, RecursionError, OverflowError, ValueError) as error:
        raise InputError(f"“{shorten(source)}” is not a regular expression: {error}.") from None


@contextmanager
def _in_time(expression: "regex.Pattern[str]") -> Iterator[None]:
    try:
        yield
    except (TimeoutError, MemoryError):
        raise InputError(
            f"The regular expression “{shorten(expression.pattern)}” took too long, and was "
            "stopped. Rewrite it so that no repeated part can match the same text in two ways."
        ) from None
