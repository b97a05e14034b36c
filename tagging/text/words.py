"""The word tokenizer: one pattern, whose first rule to match at a place makes the token.

A rule that can fail after reading ahead reads a bounded way, so time stays linear on any text.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache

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
DOMAINS = "com|org|net|edu|gov|mil|int|info|biz|io|uk|de|fr|ca|au|eu"
FILES = "pdf|docx?|xlsx?|pptx?|txt|csv|html?|jpe?g|png|gif|zip|exe"
IN_URL = rf"[^{SPACE}<>\"“”()\[\]\u3000-\u303f\uff00-\uff65{UNSPACED}{KATAKANA}]"
URL_PART = rf"(?:{IN_URL}|\({IN_URL}{{0,80}}+\))"
PATH = rf"{URL_PART}{{1,2000}}(?<![.,;:!?'’*])"


def _any_of(words: Iterable[str]) -> str:
    longest_first = sorted(words, key=lambda word: (-len(word), word))
    return "(?i:" + "|".join(map(regex.escape, longest_first)) + ")"


def _rules(abbreviations: frozenset[str]) -> list[str]:
    return [
        # Most tokens are a plain word or mark before a space, and need no other rule.
        r"(?!cannot|gonna|wanna|gotta)[A-Za-z]++(?=,?[ \n])|[,.](?=[ \n])",
        rf"(?i:(?:https?|ftp)://|www\.|mailto:)(?={LETTER}){PATH}",
        r"[A-Za-z0-9][\w.+'-]{0,63}+@[A-Za-z0-9-]++(?:\.[A-Za-z0-9-]++)*+",
        rf"(?=[A-Za-z0-9][\w-]{{0,63}}+\.\w)(?:[A-Za-z0-9_-]{{1,63}}+\.){{1,5}}"
        rf"(?:{DOMAINS}|{FILES}){END}(?:/(?:(?={LETTER}){PATH})?)?",
        rf"(?=[^{SPACE}.]{{1,40}}+\.)(?:"
        # Initials: "U.S.", "a.m.", and "E." unless it is the pronoun or a unit.
        rf"(?:\p{{L}}\.){{2,8}}+(?:\p{{Lu}}{END})?|\p{{Lu}}\.\p{{Lu}}{END}"
        rf"|(?<![\d°/&-])[\p{{Lu}}--I]\.(?= \p{{L}})"
        rf"|{_any_of(english.ABBREVIATIONS | abbreviations)}\.(?!\.\.)"
        rf"|{_any_of(english.BEFORE_NUMBER)}\.(?= ?\d))",
        rf"(?<={LETTER}|\.){CLITIC}",
        rf"(?i:[a-z]{{1,6}}(?=n['’]t{END})|can(?=not{END})|(?:gon|wan)(?=na{END})|got(?=ta{END}))",
        # Dates and telephone numbers are whole, and a range such as 10-15 is not.
        rf"\d++(?:-\d++){{2,}}+{END}|\d{{3}}-\d{{4}}{END}|\d++(?:/\d++)++",
        # A number lets go of its unit, and keeps the ending of "5th" or "1990s".
        rf"(?:\d++|(?<![\w.])\.\d++)(?:[.,:٫٬]\d++)*+"
        rf"(?:(?i:st|nd|rd|th|['’]?s){END}|{END}|(?=(?:[a-zµμ]{{1,6}}|[AP]M|[KMG]B?){END}))",
        rf"(?<!\w)[#@](?=\p{{L}}){WORD}",
        r"(?i:[bw]/[co]|n/a)(?!\w)|(?i:w/)(?= )",
        # Codes keep their hyphens: "ZX-47", "CLM-2026-A7".
        rf"(?:\p{{Lu}}{{1,8}}+-){{0,3}}{LETTER}{{1,20}}+(?<!\d)-\d{LETTER}*+"
        rf"(?:-(?=\p{{L}}{{0,8}}+\d|\p{{Lu}}++{END}){WORD}|\.\d++)*+",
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
    return lambda text: [token.span() for token in pattern.finditer(text)]
