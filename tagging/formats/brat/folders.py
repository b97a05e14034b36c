"""What the folders of a brat collection stand for: annotators, or only parts of a corpus."""

import filecmp
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from tagging.formats.reading.source import Folder
from tagging.formats.reading.tidying import SPLITS

Parts = tuple[str, ...]


class Copy(NamedTuple):
    """One annotator's copy of a document."""

    annotator: str
    path: Path  # of the .txt


class Collection:
    """Sibling folders are annotators if they hold the same texts under the same names."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.folders = {path.parent for path in root.rglob("*.[aA][nN][nN]")}
        texts = [
            path.relative_to(root).parts
            for folder in sorted(self.folders)
            for path in sorted(folder.glob("*.[tT][xX][tT]"))
            if path.is_file() and not path.name.startswith(".")
        ]
        self._names: dict[Path, Parts] = {}
        self._copies: dict[Parts, list[Copy]] = defaultdict(list)
        for depth in range(max(map(len, texts), default=0) - 1):
            annotators = self._annotators([each for each in texts if len(each) > depth + 1], depth)
            for parts in texts:
                path = root.joinpath(*parts)
                if parts[: depth + 1] in annotators and path not in self._names:
                    self._names[path] = name = _without(parts, depth)
                    self._copies[name].append(Copy(parts[depth], path))

    def copies(self, path: Path) -> tuple[str, list[Copy]]:
        """A text's path without its annotator's folder, and every copy; none if it is nobody's."""
        name = self._names.get(path, ())
        return "/".join(name), self._copies.get(name, [])

    def _annotators(self, texts: list[Parts], depth: int) -> set[Parts]:
        namesakes = defaultdict(list)
        for parts in texts:
            if parts[depth].lower() not in SPLITS:
                namesakes[_without(parts, depth)].append(parts)
        votes: dict[Parts, int] = defaultdict(int)
        for group in namesakes.values():
            # Each is compared with its neighbours, so one changed copy outvotes nobody else.
            paths = [self.root.joinpath(*parts) for parts in group]
            for at, parts in enumerate(group if len(group) > 1 else ()):
                near = (paths[at - 1], paths[(at + 1) % len(paths)])
                same = any(filecmp.cmp(paths[at], other, shallow=False) for other in near)
                votes[parts[: depth + 1]] += 1 if same else -1
        return {folder for folder, count in votes.items() if count > 0}


def _without(parts: Parts, depth: int) -> Parts:
    return parts[:depth] + parts[depth + 1 :]


@lru_cache(maxsize=2)
def collection(root: Folder) -> Collection:
    return Collection(root.path)
