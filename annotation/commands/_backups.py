"""What `backup` and `restore` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from annotation.commands._running import Outcome
from annotation.wording import counted

if TYPE_CHECKING:
    from annotation.domain.backups.file import Manifest

PIPE = Path("-")


@contextmanager
def table_progress(title: str) -> Iterator[Callable[[], object]]:
    from tqdm import tqdm

    with tqdm(
        desc=title, bar_format="{desc}: {n} tables {elapsed}", leave=False, disable=None
    ) as bar:
        yield bar.update


def outcome(done: str, manifest: "Manifest", *advice: str) -> Outcome:
    counts = {noun: manifest.count(noun) for noun in ("project", "document", "annotation", "user")}
    for noun in ("release", "tagger"):
        counts[noun] = sum(folder.root == f"{noun}s" for folder in manifest.folders)
    lines = [f"{done}: {', '.join(counted(n, noun) for noun, n in counts.items())}.", *advice]
    if manifest.missing:
        lines.append(f"The home had lost these folders: {', '.join(manifest.missing)}.")
    data = {"project": manifest.project, "missing": manifest.missing}
    return Outcome(data | {f"{noun}s": n for noun, n in counts.items()}, "\n".join(lines))
