"""The word tokenizer: one pattern, whose first rule to match at a place makes the token.

A rule that can fail after reading ahead reads a bounded way, so time stays linear on any text.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby

import regex

from tagging.spans import Offsets
from tagging.text import english
from tagging.text.graphemes import GRAPHEME, MARK, SPACE

# Scripts without spaces get a token a character, so that any word in them can be marked.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Line_Break=Complex_Context}"
KATAKANA = r"\p{Katakana}ーｰ"
# Marks that take no room. Inside a word they belong to it, and elsewhere to no token.
HIDDEN = r"\xad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
LETTER = rf"[\p{{L}}\p{{N}}--[{UNSPACED}{KATAKANA}\p{{Emoji_Presentation}}]]"
END = rf"(?![{LETTER}{MARK}])"
CLITIC = rf"(?i:n['’]t|['’](?:s|m|d|ll|re|ve)){END}"
WORD = rf"{LETTER}(?:[{LETTER}{MARK}]++|[{HIDDEN}_]++(?={LETTER}))*+"
CODE_TAIL = rf"(?:-(?=\p{{L}}{{0,8}}+\d|\p{{Lu}}++{END}){WORD}|\.\d++)*+"
DOMAINS = "com|org|net|edu|gov|mil|int|info|biz|io|uk|de|fr|ca|au|eu"
FILES = "pdf|docx?|xlsx?|pptx?|txt|csv|html?|jpe?g|png|gif|zip|exe"
IN_URL = rf"[^{SPACE}<>\"“”()\[\]\u3000-\u303f\uff00-\uff65{UNSPACED}{KATAKANA}]"
URL_PART = rf"(?:{IN_URL}|\({IN_URL}{{0,80}}+\))"
PATH = rf"{URL_PART}{{1,2000}}(?<![.,;:!?'’*])"


def _any_of(words: Iterable[str]) -> str:
    """A pattern for the words in any case, shaped as a tree so that it fails in a few steps."""
    branches = [
        f"(?i:{regex.escape(first)}){_any_of(word[1:] for word in group)}" if first else ""
        for first, group in groupby(sorted(words, reverse=True), key=lambda word: word[:1])
    ]
    return f"(?:{'|'.join(branches)})"


def _rules(abbreviations: frozenset[str]) -> list[str]:
    abbreviation = _any_of(english.ABBREVIATIONS | abbreviations)
    starter = "|".join(sorted(word.title() for word in english.STARTERS))
    return [
        # Most tokens are a plain word or mark before a space, and need no other rule.
        r"[A-Za-z]++(?=[\s,)!?])(?<!not|nna|tta)|[,()\"]|[.!?:;-](?!\S)",
        rf"(?!{abbreviation}\.)[A-Za-z]{{2,}}+(?=\.?(?!\S)(?! \d))(?<!not|nna|tta)|\d++(?= )",
        rf"(?i:(?:https?|ftp)://|www\.|mailto:)(?={LETTER}){PATH}",
        r"[A-Za-z0-9][\w.+'-]{0,63}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)*+",
        rf"(?=[A-Za-z0-9][\w-]{{0,63}}+\.\w)(?:[A-Za-z0-9_-]{{1,63}}+\.){{1,5}}"
        rf"(?:{DOMAINS}|{FILES}){END}(?:/(?:(?={LETTER}){PATH})?)?",
        rf"(?=[^{SPACE}.]{{1,40}}+\.)(?:"
        # Initials: "U.S.", "a.m.", and "E." unless it ends a sentence, as in "vitamin E. It".
        rf"(?:\p{{L}}\.){{2,8}}+(?:\p{{Lu}}{END})?|\p{{Lu}}\.\p{{Lu}}{END}"
        rf"|(?<![\d°/&-])[\p{{Lu}}--I]\.(?= \p{{L}})(?! (?:{starter}) )"
        rf"|{abbreviation}\.(?!\.\.)"
        rf"|{_any_of(english.BEFORE_NUMBER)}\.(?= ?\d))",
        rf"(?<={LETTER}|\.){CLITIC}",
        rf"(?i:[a-z]{{1,6}}(?=n['’]t{END})|can(?=not{END})|(?:gon|wan)(?=na{END})|got(?=ta{END}))",
        # Dates, telephone numbers and codes such as 10-K are whole, unlike the range 10-15.
        rf"\d++(?:-\d++){{2,9}}+{END}|\d{{3}}-\d{{4}}{END}|\d++(?:/\d++)++",
        rf"\d++(?:-\d++){{0,3}}+-(?=\p{{Lu}}{{1,8}}+(?:\d|{END})){WORD}{CODE_TAIL}",
        # A number lets go of its unit, and keeps the ending of "5th" or "1990s".
        rf"(?:\d++|(?<![\w.])\.\d++)(?:[.,:٫٬]\d++){{0,9}}+"
        rf"(?:(?i:st|nd|rd|th|['’]?s){END}|{END}|(?=(?:[a-zµμ]{{1,6}}|[AP]M|[KMG]B?){END}))",
        rf"(?<!\w)[#@](?=\p{{L}}){WORD}",
        r"(?i:[bw]/[co]|n/a)(?!\w)|(?i:w/)(?= )",
        # Codes keep their hyphens: "ZX-47", "CLM-2026-A7".
        rf"(?:\p{{Lu}}{{1,8}}+-){{0,3}}{LETTER}{{1,20}}+(?<!\d)-(?=\d){WORD}{CODE_TAIL}",
        rf"(?:{_any_of(english.PREFIXES)}-(?=\p{{L}}))?{WORD}"
        rf"(?:(?!{CLITIC})['’·׳״](?=\p{{L}}){WORD}|(?<=\p{{Lu}})&\p{{Lu}}{{1,2}}{END}"
        rf"|(?<=\d)\.(?=\d){WORD}|(?<=\p{{Hebrew}})\"(?=\p{{Hebrew}}{END}){WORD})*+",
        rf"[{KATAKANA}][{KATAKANA}{MARK}]*+",
        r"[:;=]-?(?:[()]++|[DPp/])(?![\w/])|<3(?!\d)",
        r"[.!?]{2,}+|[-=]{2,}+|\*{2,}+|_{2,}+|~{2,}+|\+{2,}+|#{2,}+|>{2,}+|<{2,}+|\${2,}+|''|``",
        rf"(?![{HIDDEN}\u200b])(?:\p{{GCB=Prepend}}++|{GRAPHEME})",
    ]


@lru_cache(maxsize=32)
def word_tokenizer(abbreviations: frozenset[str]) -> Callable[[str], list[Offsets]]:
    """`abbreviations` are a project's own, without their last full stop."""
    rules = "|".join(_rules(abbreviations))
    pattern = regex.compile(rf"(?=[^{SPACE}])(?:{rules})", regex.VERSION1)
    # Letting other threads run costs more for each token than matching it does.
    return lambda text: [token.span() for token in pattern.finditer(text, concurrent=False)]
