"""Removing the copies of people's text that nobody is going to need."""

import shutil
import time
from datetime import timedelta
from pathlib import Path

from annotation.domain.exporting import exports, releases
from annotation.domain.importing import imports, uploads
from annotation.models import Job

UPLOADS_KEPT = timedelta(days=1)
EXPORTS_KEPT = timedelta(days=7)


def remove_old() -> None:
    unmade = _older(releases.root(), UPLOADS_KEPT, f"{releases.SCRATCH}*")
    for folder in _older(exports.root(), EXPORTS_KEPT) | unmade:
        shutil.rmtree(folder, ignore_errors=True)
    remove_uploads(_older(uploads.root(), UPLOADS_KEPT))


def remove_uploads(abandoned: set[Path]) -> None:
    """But for those that an import is still to read."""
    if abandoned:
        active = Job.objects.filter(kind=imports.import_files.name, state__in=Job.ACTIVE)
        needed = {Path(path).parent for job in active for path in job.params["paths"]}
        for folder in abandoned - needed:
            shutil.rmtree(folder, ignore_errors=True)


def _older(root: Path, age: timedelta, pattern: str = "*") -> set[Path]:
    found = set()
    for folder in root.glob(pattern):
        try:
            if folder.stat().st_mtime < time.time() - age.total_seconds():
                found.add(folder)
        except FileNotFoundError:  # its import has just ended
            continue
    return found
