"""Sentences: where punctuation, the lines' layout or a list's numbering starts a new one.

The rules read the source text, since normalization may remove the capitals that they go by.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tagging.spans import Offsets
from tagging.text import english

# Marks that end a sentence whatever follows: Chinese, Japanese, Indic, Arabic and others.
FIRM = "。！？｡।॥؟۔։።፧។။"
CLOSERS = "\"'”’»›)\\]」』）】》"
BULLETS = "•⁃‣◦▪●"
STOP = re.compile(
    rf"([.!?…{FIRM}][.!?…{FIRM}]*+(?: \.(?!\w))*+)(?:[{CLOSERS}]| [”»)])*+"
    r"(?: ?[:;]-?[()D](?!\w))?"  # a smiley belongs to the sentence before it
)
AHEAD = re.compile(r"(\s*+)[\"'“‘„«‹(\[¿¡*_ ]{0,4}+(\w{0,20})(\.?)")
OPENERS = "\"'“‘„«‹([¿¡*_"
LINE = re.compile(r"\S[^\n\r\v\f\x85\u2028\u2029]*")
BLANK_LINE = re.compile(r"\n[^\S\n]*+\n|\r[^\S\r]*+\r|\f|\u2029")
ITEM = re.compile(rf"(?:[{BULLETS}] ?)?(\d{{1,2}}|[a-z])(\.\)|[.)])(?=\s)")
NEXT_ITEM = re.compile(rf"(?<=\s){ITEM.pattern}")
INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]")
SHORTENED = english.ABBREVIATIONS | english.BEFORE_NUMBER
SHORT_LINE = 45  # wrapped text runs wider than this


def find_sentences(
    text: str, tokens: Sequence[Offsets], abbreviations: frozenset[str] = frozenset()
) -> list[Offsets]:
    """The sentences as ranges of whole tokens. `abbreviations` are folded, with no last stop."""
    starts = (
        offset + start
        for paragraph, offset in _paragraphs(text)
        for start in _starts(paragraph, abbreviations)
    )
    return starting_at(tokens, starts)


def starting_at(tokens: Sequence[Offsets], starts: Iterable[int]) -> list[Offsets]:
    """Sentences that hold every token, with a break at each offset that is not inside one."""
    edges = {0, len(tokens)}
    for start in starts:
        index = bisect_left(tokens, (start, 0))
        if index and tokens[index - 1][1] <= start:
            edges.add(index)
    return [(tokens[first][0], tokens[after - 1][1]) for first, after in pairwise(sorted(edges))]


def _paragraphs(text: str) -> Iterator[tuple[str, int]]:
    start = 0
    for gap in BLANK_LINE.finditer(text):
        yield text[start : gap.start()], start
        start = gap.end()
    yield text[start:], start


def _starts(text: str, abbreviations: frozenset[str]) -> list[int]:
    """Where the sentences of one paragraph start."""
    starts, ignored = [0], {0}
    lines = list(LINE.finditer(text))
    if len(lines) > 1:
        starts += _unwrapped(lines)
    for item in _items(text, lines):
        starts.append(item.start())
        ignored.add(item.start(2))
    for stop in STOP.finditer(text):
        start, end = stop.span()
        if end < len(text) and start not in ignored and _ends_sentence(text, stop, abbreviations):
            starts.append(end)
    return starts


def _items(text: str, lines: Iterable[re.Match[str]]) -> Iterator[re.Match[str]]:
    """The numbers of a list: one that opens a line, and those that count on from it."""
    for line in lines:
        if item := ITEM.match(text, *line.span()):
            yield item
            for later in NEXT_ITEM.finditer(text, item.end(), line.end()):
                if later[2] == item[2] and _rank(later[1]) == _rank(item[1]) + 1:
                    yield (item := later)


def _rank(number: str) -> int:
    """An item's place in its list. Letters count apart from numbers."""
    return int(number) if number.isdigit() else 1000 + ord(number)


def _unwrapped(lines: Sequence[re.Match[str]]) -> Iterator[int]:
    """The lines that the writer began, unlike those that a margin forced."""
    widest = max(len(line[0]) for line in lines)
    is_list = widest < SHORT_LINE and not any(STOP.search(line[0]) for line in lines)
    for above, line in pairwise(lines):
        short = len(above[0]) < max(SHORT_LINE, widest * 0.6)
        opens = not line[0][0].islower() and not _leads_on(above[0])
        begun = (is_list or (short and opens)) and not _hangs(above, line)
        if begun or line[0].startswith((*BULLETS, "- ", "* ")):
            yield line.start()


def _hangs(above: re.Match[str], line: re.Match[str]) -> bool:
    """An indented line under one that stops in the middle of a phrase carries it on."""
    last = above[0].rsplit(maxsplit=1)[-1]
    return last.isalpha() and last.islower() and _is_indented(line) and not _is_indented(above)


def _is_indented(line: re.Match[str]) -> bool:
    return line.string.endswith((" ", "\t"), 0, line.start())


def _leads_on(line: str) -> bool:
    last = line.rsplit(maxsplit=1)[-1]
    return last in english.LINKS or _leads(last.removesuffix("."))


def _leads(word: str) -> bool:
    last = word.rpartition(".")[2]
    is_title = last.lower() in english.TITLES and last.istitle()
    return is_title or word.lower() in english.CONNECTIVES


def _is_starter(word: str, dot: str) -> bool:
    initial = dot and len(word) == 1  # "J. A. Smith"
    return word[0].isupper() and word.casefold() in english.STARTERS and not initial


def _is_initials(word: str) -> bool:
    return word.islower() and INITIALS.fullmatch(word) is not None


def _ends_sentence(text: str, stop: re.Match[str], abbreviations: frozenset[str]) -> bool:
    marks = stop[1]
    if text[stop.start() - 1] in "([":  # "[...]" and "(?)" are an editor's asides
        return False
    ahead = AHEAD.match(text, stop.end())
    assert ahead is not None, "every part of the pattern is optional"
    gap, following, dotted = ahead.groups()
    if marks[-1] in FIRM:
        return True
    if not following:
        return bool(gap) and text[ahead.end(1) : ahead.end(1) + 1] not in ",;:"
    # With the stop's first mark, so that a space before it leaves no word.
    behind = text[max(stop.start() - 40, 0) : stop.start() + 1].rsplit(None, 1)[-1][:-1]
    behind = behind.lstrip(OPENERS)
    word = behind.casefold()
    ordinary = len(word) > 1 and word not in SHORTENED and "." not in word
    if marks == "." and (not ordinary or word in abbreviations):
        if _leads(behind) or (word in english.BEFORE_NUMBER and following[0].isdigit()):
            return False
        if word in english.ABBREVIATIONS or word in abbreviations or _is_initials(word):
            return _is_starter(following, dotted)
    if not gap:  # a forgotten space, unless this is a name such as "System.Out"
        return len(following) > 1 and (_is_starter(following, dotted) or _leads(following))
    if marks.count(".") in (2, 3) or marks == "…":  # an ellipsis may be only a pause
        return following[0].isupper() and following != "I"
    if following[0].islower():
        # People write without capitals, but "Yahoo! in" and "“Why?” she said" go on.
        plain = stop.end() == stop.end(1)
        return plain and not (marks == "!" and behind.istitle())
    return True
