"""Freeze an export under a name, with a manifest and a dataset card.

A release never changes. Naming one that exists gives it again, byte for byte.
"""

from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any

import click

from annotation.commands._running import SOME_REJECTED, Outcome, open_layer, reports, run_job, say
from annotation.commands._tables import table
from annotation.commands._transfer import export_options, list_remarks, options_from
from annotation.wording import counted
from tagging import formats
from tagging.errors import InputError

COLUMNS = {
    "lost_to_conflicts": "lost to open conflicts",
    "unfinished": "otherwise unfinished",
    "rejected": "rejected",
    "documents": "documents",
    "spans": "spans",
}


@click.command()
@click.argument("project")
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="Also put it in this new folder or .zip. A name such as v1.conll gets only the data.",
)
@export_options
@reports
def command(project: str, name: str, output: Path | None, **chosen: Any) -> Outcome:
    if str(output) == "-":
        raise click.UsageError("A release has several files. Name a folder or a .zip.")
    layer = open_layer(project, chosen["layer"])
    from annotation.domain.exporting import releases, selection

    one_file = _format_named_by(output)
    chosen["format"] = chosen["format"] or one_file
    by_words = selection.usual_format(layer)
    options = options_from(chosen, lambda: "huggingface" if chosen["tokenizer"] else by_words)
    again = layer.releases.filter(name=name).exists()
    if not again:
        run_job(releases.new_job(layer=layer, name=name, options=options))
    release = releases.find(layer, name)
    manifest = releases.manifest_of(release)
    if again:
        releases.check_same(release, options, [key for key, value in chosen.items() if value])
        say(f"“{name}” was frozen on {manifest['created'][:10]}, and this is it as it was then.")
    if output and one_file and not formats.FORMATS[manifest["policies"]["format"]].folder:
        formats.write(releases.records_of(release), output, releases.writing_of(manifest))
    elif output:
        releases.copy_to(release, output)
    path = str(output or releases.archive_of(release))
    list_remarks(manifest, itemgetter("id"))
    status = SOME_REJECTED if manifest["rejected"] else 0
    return Outcome(manifest | {"path": path, "again": again}, _summary(manifest, path), status)


def _format_named_by(output: Path | None) -> str | None:
    with suppress(InputError):
        return formats.format_for(str(output))
    return None


def _summary(manifest: dict[str, Any], path: str) -> str:
    from annotation.domain.exporting.card import CHANGES

    splits = manifest["splits"].items()
    rows = [[split, *(f"{each[key]:,}" for key in COLUMNS)] for split, each in splits]
    lines = [table([["split", *COLUMNS.values()], *rows])]
    if manifest["held"] or manifest["leaks"]:
        lines.append(f"Also left out: {manifest['held']:,} held, {manifest['leaks']:,} that leak.")
    if previous := manifest["previous"]:
        changes = (f"{previous[kind]['count']:,} {words}" for kind, words in CHANGES.items())
        lines.append(f"Documents since {previous['name']}: {', '.join(changes)}.")
    lines.append(f"{manifest['name']} has {counted(manifest['documents'], 'document')}: {path}")
    return "\n".join(lines)
