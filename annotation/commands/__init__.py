"""The `goldspan` program. Each public module here is a command, summed up by its docstring.

A module is imported only to be run, and imports Django's models only once it runs, so help is
instant and `goldspan score` needs no home.
"""

import ast
import json
import os
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from annotation import __version__

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "annotation.site.settings")

_MODULES = {path.stem.rstrip("_"): path for path in sorted(Path(__file__).parent.glob("[!_]*.py"))}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"{__name__}.{_MODULES[cmd_name].stem}")
        command: click.Command = module.command
        command.name, command.help = cmd_name, module.__doc__
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """With --json, wrong usage prints its one object too."""
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            if as_json:
                click.echo(json.dumps({"error": error.format_message()}))
            raise

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, _summary(path)) for name, path in _MODULES.items()])


def _summary(path: Path) -> str:
    return (ast.get_docstring(ast.parse(path.read_bytes())) or "").partition("\n")[0]


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="goldspan")
def main() -> None:
    """Turn raw text into trustworthy sequence-labelling data. Try: goldspan demo"""
