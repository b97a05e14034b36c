"""Releases: an export frozen with its manifest and dataset card.

A release's folder in the home keeps its records, its manifest and its card, which never change,
and the archive of the whole, which can be made again from those.
"""

import shutil
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from django.conf import settings
from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation.domain.actions import log
from annotation.domain.background import jobs
from annotation.domain.errors import Clash
from annotation.domain.exporting import frozen
from annotation.domain.exporting import manifest as describing
from annotation.domain.exporting.card import card
from annotation.domain.exporting.selection import ExportOptions, Selection, check_source
from annotation.domain.names import check_path_name
from annotation.domain.setup import holding
from annotation.models import Job, Layer, Release, User
from tagging import formats
from tagging.errors import InputError
from tagging.publishing import published, put
from tagging.records import Record

ARCHIVE, MANIFEST, CARD = "release.zip", "manifest.json", "README.md"
SCRATCH = ".making-"
WITHDRAWN = "release:withdrawn"


def find(layer: Layer, name: str) -> Release:
    release = layer.releases.filter(name=name).first()
    if release is None:
        known = ", ".join(layer.releases.order_by("id").values_list("name", flat=True))
        hint = f"Its releases are: {known}." if known else "Make one with: goldspan release"
        raise InputError(f"“{layer.name}” has no release “{name}”. {hint}")
    return release


def root() -> Path:
    return Path(settings.HOME, "releases")


def folder_of(release: Release) -> Path:
    return root() / f"{release.id}-{release.checksum[:12]}"


def manifest_of(release: Release) -> dict[str, Any]:
    """In full and in order. The row's copy lacks the lists of documents."""
    manifest: dict[str, Any] = msgspec.json.decode(_kept(release, MANIFEST).read_bytes())
    return manifest


def records_of(release: Release, split: str | None = None) -> Iterator[Record]:
    """The records that its files hold, with the tokens, spans and splits that they had then."""
    return _released(_kept(release, frozen.RECORDS).parent, manifest_of(release), split)


def new_job(*, layer: Layer, name: str, options: ExportOptions, by: User | None = None) -> Job:
    check_path_name("release", name, longest=100)
    check_source(layer, options, by)
    if layer.releases.filter(name=name).exists():
        raise _taken(name)
    if layer.actions.filter(task=None, verb=WITHDRAWN, data__name=name).exists():
        raise Clash(f"“{name}” was withdrawn, and copies of it may be about. Pick another name.")
    params = {"name": name, "options": msgspec.to_builtins(options)}
    return make_release.new(layer=layer, by=by, params=params)


@jobs.job("Release")
@holding.under_one_version
def make_release(job: Job, progress: jobs.Progress) -> jobs.Result:
    layer, name = jobs.layer_of(job), job.params["name"]
    options = msgspec.convert(job.params["options"], ExportOptions)
    selection = Selection(layer, options, for_release=True)
    release = Release(layer=layer, name=name, by=job.by, created=timezone.now())
    root().mkdir(exist_ok=True)
    with TemporaryDirectory(dir=root(), prefix=SCRATCH) as scratch:
        folder = Path(scratch, "release")
        folder.mkdir()
        manifest = _make(release, selection, folder, progress)
        release.manifest = {
            k: v for k, v in manifest.items() if k not in ("rejected", "adjusted", "files")
        }
        release.checksum = frozen.checksum(folder / ARCHIVE)
        progress(1)
        try:
            with transaction.atomic():
                release.save()
                log("release:made", by=job.by, project=layer.project, name=release.name, job=job.id)
                result = jobs.conclude(job, {"id": release.id, **manifest})
                put(folder, folder_of(release))
        except IntegrityError:
            raise _taken(release.name) from None
    return result


def check_same(release: Release, options: ExportOptions, given: Collection[str]) -> None:
    """Refuse to give a release again to someone who asks for it with other options."""
    made_with = msgspec.convert(release.manifest["policies"], ExportOptions)
    if any(getattr(options, name) != getattr(made_with, name) for name in {*given} - {"layer"}):
        raise _taken(release.name)


def archive_of(release: Release) -> Path:
    """The release as a zip. One that is lost or damaged is made again from the frozen records."""
    folder = folder_of(release)
    archive = folder / ARCHIVE
    if archive.is_file() and frozen.checksum(archive) == release.checksum:
        return archive
    manifest = manifest_of(release)
    splits = [
        name for name, each in manifest["splits"].items() if each["documents"] or each["rejected"]
    ]
    with published(archive, folder=True) as draft:
        frozen.write_data(partial(records_of, release), splits, draft, writing_of(manifest))
        shutil.copy(_kept(release, CARD), draft)
        if frozen.checksums(draft) != manifest["files"]:
            raise InputError(
                f"The archive of “{release.name}” is lost, and its records no longer give the same "
                f"bytes. Restore a backup, or use Goldspan {manifest['contract']['goldspan']}."
            )
        shutil.copy(folder / MANIFEST, draft)
    return archive


def copy_to(release: Release, target: Path) -> None:
    """Put the release in a new folder or, if the name ends so, in a zip."""
    archive = archive_of(release)
    zipped = target.suffix.lower() == ".zip"
    with published(target, folder=not zipped) as draft:
        if zipped:
            shutil.copyfile(archive, draft)
        else:
            with zipfile.ZipFile(archive) as packed:
                packed.extractall(draft)


def writing_of(manifest: dict[str, Any]) -> formats.WriteOptions:
    """For the records that the release holds, of which none may be rejected any more."""
    labels = tuple(label["name"] for label in manifest["labels"])
    policies = manifest["policies"]
    if policies["overlaps"] == "reject":  # as 0.1.0 says even of files that hold overlaps
        policies = policies | {"overlaps": None}
    return msgspec.convert(policies, ExportOptions).writing(labels)


def _make(
    release: Release, selection: Selection, folder: Path, progress: jobs.Progress
) -> dict[str, Any]:
    """Fill the release's folder, and give its manifest."""
    splits = frozen.freeze(selection.records(lambda share: progress(share / 2)), folder)
    if not splits:
        raise InputError("No document is finished, so there is nothing to release.")
    with published(folder / ARCHIVE, folder=True) as draft:
        records = partial(frozen.thaw, folder)
        written = frozen.write_data(records, splits, draft, selection.writing())
        progress(0.8)
        manifest = _describe(release, selection, folder, written)
        (draft / CARD).write_bytes(card(manifest).encode())
        manifest["files"] = frozen.checksums(draft)
        (draft / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
        for name in (CARD, MANIFEST):
            shutil.copy(draft / name, folder)
    return manifest


def _describe(
    release: Release, selection: Selection, folder: Path, written: dict[str, formats.Written]
) -> dict[str, Any]:
    layer, project, reports = release.layer, release.layer.project, written.values()
    remarks = {
        verb: [{"id": r.id, "reason": r.reason} for each in reports for r in getattr(each, verb)]
        for verb in ("rejected", "adjusted")
    }
    return {
        "name": release.name,
        "project": project.name,
        "layer": layer.name,
        "description": project.description,
        "simulated": project.simulated,
        "created": release.created.isoformat(timespec="seconds"),
        "splits": describing.counts(selection, written, _released(folder, remarks)),
        "documents": sum(each.documents for each in reports),
        "spans": sum(each.spans for each in reports),
        "held": selection.held,
        "leaks": selection.leaks,
        "lost": dict(sum((Counter(each.lost) for each in reports), selection.lost)),
        "contract": describing.contract(layer),
        "policies": selection.policies(),
        "labels": [
            {"id": label.id, "name": label.name, "description": label.description}
            for label in layer.label_set.current
        ],
        "agreement": describing.agreement(selection),
        "previous": _since_previous(layer, _released(folder, remarks)),
        **remarks,
    }


def _since_previous(layer: Layer, released: Iterator[Record]) -> dict[str, Any] | None:
    """The difference from the latest release whose records are still there."""
    for previous in layer.releases.order_by("-id"):
        with suppress(InputError):
            return {"name": previous.name} | describing.difference(records_of(previous), released)
    return None


def _released(folder: Path, manifest: dict[str, Any], split: str | None = None) -> Iterator[Record]:
    rejected = {remark["id"] for remark in manifest["rejected"]}
    return (record for record in frozen.thaw(folder, split) if record.id not in rejected)


def _kept(release: Release, name: str) -> Path:
    path = folder_of(release) / name
    if not path.is_file():
        raise InputError(f"The release “{release.name}” has lost {path}. Restore it from a backup.")
    return path


def _taken(name: str) -> Clash:
    return Clash(
        f"There is already a release “{name}”, and a release never changes. Pick another name."
    )
