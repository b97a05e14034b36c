"""Finding a table's heading under any titles, and the column that plays each role."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from tagging.errors import InputError, shorten
from tagging.formats.csv.rows import Row

# The names that a role's column goes by. An earlier group of them beats a later one.
_NAMES = {
    "text": ("text", "content body sentence document note notes message comment narrative tweet"),
    "id": ("id", "doc_id document_id"),
    "group": ("group", "group_id"),
    "time": ("date", "time", "datetime timestamp"),
    "split": ("split",),
    "spans": ("spans",),
    "meta": ("meta",),
}
_KNOWN = frozenset(name for groups in _NAMES.values() for each in groups for name in each.split())
_TEXTS = frozenset(" ".join(_NAMES["text"]).split())
_CLOCK = re.compile(r"\s*(\d\d?:\d\d(:\d\d)?( ?[ap]m)?)?\s*", re.IGNORECASE)


class Heading(NamedTuple):
    line: int  # 0 if the table has none
    names: list[str]
    roles: dict[str, int]
    unclear: str  # why there is no column of text, or another that was picked


def key_of(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip("\ufeff\u200b").strip().lower())


def heading_of(top: list[Row], picked: Mapping[str, str]) -> Heading:
    picked = {role: name for role, name in picked.items() if role in _NAMES}
    row, named = _heading_row(top, picked)
    if row is None:
        return Heading(0, [], {}, "There are no rows.")
    # A file whose text has to be picked by its number has no heading to go by.
    headless = not named and picked.get("text", "").isdecimal() and not _known(row)
    names = _distinct([""] * len(row.cells) if headless else row.cells)
    below = [each for each in top if each.line > row.line]
    try:
        roles, unclear = _roles(names, picked, below), ""
    except InputError as error:
        roles, unclear = {}, str(error)
    return Heading(0 if headless else row.line, names, roles, unclear)


def rating(top: list[Row], picked: Mapping[str, str]) -> tuple[int, ...]:
    """How much some rows look like a table with a column of text."""
    row, named = _heading_row(top, picked)
    if row is None:
        return ()
    width = len(row.cells)
    fitting = sum(len(each.cells) == width for each in top if each.line >= row.line)
    return named, width > 1 and (named or fitting * 2 > len(top)), fitting, width


def _heading_row(top: list[Row], picked: Mapping[str, str]) -> tuple[Row | None, bool]:
    """The heading, and whether it names the text."""
    rows = [row for row in top if row.cells]
    wanted = {key_of(text)} if (text := picked.get("text", "")) and not text.isdecimal() else _TEXTS
    naming = [row for row in rows if wanted.intersection(map(key_of, row.cells))]
    if naming:
        first = naming[0]
        return next((row for row in naming if _outranks(row, first)), first), True
    widths = Counter(map(_filled, rows))
    usual = max(widths, key=lambda width: (widths[width], width), default=0)
    return next((row for row in rows if _filled(row) >= usual), None), False


def _outranks(row: Row, first: Row) -> bool:
    """Whether the first row to name a text was only a title, such as "Notes"."""
    if _filled(first) > 1:
        return _filled(row) > _filled(first) and _known(row) > _known(first)
    plain, first_plain = ("text" in map(key_of, each.cells) for each in (row, first))
    return _known(row) > 1 or (plain and not first_plain)


def _known(row: Row) -> int:
    return len(_KNOWN.intersection(map(key_of, row.cells)))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _distinct(cells: list[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(cell.strip("\ufeff\u200b").split()) or f"column {number}"
        while name in names:
            name += f" ({number})"
        names[name] = None
    return list(names)


def _roles(names: list[str], picked: Mapping[str, str], below: list[Row]) -> dict[str, int]:
    keys = list(map(key_of, names))
    listed = shorten(", ".join(names), 200)
    roles = {}
    for role, name in picked.items():
        if name in names or key_of(name) in keys:
            roles[role] = names.index(name) if name in names else keys.index(key_of(name))
        elif name.isdecimal() and 0 < int(name) <= len(names):
            roles[role] = int(name) - 1
        else:
            raise InputError(f"There is no column “{shorten(name)}”. The columns are: {listed}.")
    for role, groups in _NAMES.items():
        for group in groups if role not in roles else ():
            found = [at for at, k in enumerate(keys) if k in group.split()]
            found = [at for at in found if at not in roles.values()]
            if role == "time":  # a time of day says nothing about order
                found = [at for at in found if not _only_clocks(below, at)]
            if len(found) == 1:
                roles[role] = found[0]
            if found:
                break
    if "text" not in roles:
        raise InputError(
            f"It is not clear which column holds the text. The columns are: {listed}. Name it "
            "“text”, or pick the column (--column text=NAME)."
        )
    return roles


def _only_clocks(rows: list[Row], column: int) -> bool:
    cells = [cell for row in rows for cell in row.cells[column : column + 1] if cell.strip()]
    return bool(cells) and all(map(_CLOCK.fullmatch, cells))
