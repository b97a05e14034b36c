"""What `import`, `export` and `release` share: options, and the list of remarks."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from annotation.commands._running import layer_option, say
from tagging.errors import InputError
from tagging.formats import FORMATS
from tagging.formats.options import OVERLAPS, SUBWORDS, UNKNOWN
from tagging.schemes import SCHEMES

if TYPE_CHECKING:
    from annotation.domain.exporting.selection import ExportOptions

LISTED_ADJUSTMENTS = 20


def pairs(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    """The callback of an option that can be repeated, each time with a name and a value."""
    if not all("=" in each for each in given):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return dict(each.split("=", 1) for each in given)


_OPTIONS = [
    click.option("--format", type=click.Choice([name for name in FORMATS if FORMATS[name].writes])),
    layer_option,
    click.option("--split", type=click.Choice(["train", "dev", "test"])),
    click.option("--scheme", type=click.Choice(list(SCHEMES)), help="By default bio."),
    click.option("--source", help="gold (the default), proposal, suggestions or annotator:NAME."),
    click.option(
        "--overlaps",
        type=click.Choice(OVERLAPS),
        help="By default kept where the format can hold them, and else rejected.",
    ),
    click.option(
        "--unknown",
        type=click.Choice(UNKNOWN),
        help="By default masked where the format has its own way to, and else rejected.",
    ),
    click.option("--tokenizer", help="A Hugging Face tokenizer's name or path, to align to."),
    click.option("--subwords", type=click.Choice(SUBWORDS), help="By default first."),
    click.option(
        "--filter",
        "filters",
        multiple=True,
        metavar="KEY=VALUE",
        callback=pairs,
        help="As on the Documents screen: q, label, span, annotator, group, batch, meta, import.",
    ),
    click.option(
        "--leave-out-leaks",
        is_flag=True,
        help="Leave out the documents whose text or group is also in a later split.",
    ),
]


def export_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def options_from(chosen: Mapping[str, Any], default_format: Callable[[], str]) -> "ExportOptions":
    """Options that do not go together are wrong usage."""
    from annotation.domain.browsing.filters import Filters
    from annotation.domain.exporting.selection import ExportOptions
    from annotation.fields import convert

    given = {name: value for name, value in chosen.items() if value}
    try:
        if "format" not in given:
            given["format"] = default_format()
        if strange := given.get("filters", {}).keys() - set(Filters.__struct_encode_fields__):
            known = ", ".join(Filters.__struct_encode_fields__)
            raise InputError(f"“{min(strange)}” is no filter. The filters are: {known}.")
        return convert(given, ExportOptions, strict=False)
    except InputError as error:
        raise click.UsageError(str(error)) from None


def list_remarks(report: Mapping[str, Any], place: Callable[[Mapping[str, Any]], str]) -> None:
    """Every rejected record, and the first that were adjusted."""
    adjusted = report["adjusted"]
    for remark in adjusted[:LISTED_ADJUSTMENTS]:
        say(f"{place(remark)}: adjusted: {remark['reason']}")
    if len(adjusted) > LISTED_ADJUSTMENTS:
        say(f"{len(adjusted) - LISTED_ADJUSTMENTS:,} more were adjusted; --json lists them all.")
    for remark in report["rejected"]:
        say(f"{place(remark)}: rejected: {remark['reason']}")
