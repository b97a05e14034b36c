"""Graphemes: what a reader takes for one character, such as a letter with its accents."""

import regex

from tagging.spans import Offsets

MARK = r"\p{GCB=Extend}\p{GCB=SpacingMark}\u200d"
# Flags come first because \X counts back through a whole row of them for each one.
GRAPHEME = rf"(?:\p{{GCB=RI}}{{2}}[{MARK}]*+|\X)"
# As str.isspace has it, which counts four separators that Unicode does not.
SPACE = r"\s\x1c-\x1f"

_GRAPHEME = regex.compile(GRAPHEME)
_RUN = regex.compile(rf"[^{SPACE}]+")
_JOINING = regex.compile(rf"[{MARK}\p{{GCB=RI}}\p{{GCB=Prepend}}\p{{GCB=L}}\p{{GCB=V}}\p{{GCB=T}}]")


def runs(text: str) -> list[Offsets]:
    """Each stretch of the text between whitespace."""
    return [run.span() for run in _RUN.finditer(text, concurrent=False)]


def graphemes(text: str) -> list[Offsets]:
    """All but the whitespace. An accent on a space counts as a grapheme of its own."""
    return [each.span() for run in runs(text) for each in _GRAPHEME.finditer(text, *run)]


def insides(text: str) -> dict[int, Offsets]:
    """Each offset that falls inside a grapheme, with that grapheme."""
    if text.isascii() or not _JOINING.search(text):
        return {}
    return {
        at: each.span()
        for run in runs(text)
        if _JOINING.search(text, *run)
        for each in _GRAPHEME.finditer(text, *run)
        for at in range(each.start() + 1, each.end())
    }
