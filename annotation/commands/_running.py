"""What all commands share: the database, --json, progress and the exit status."""

import gc
import json
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from tagging.errors import InputError

if TYPE_CHECKING:
    from annotation.models import Job, Layer, Project

FAILED, SOME_REJECTED = 1, 3

layer_option = click.option("--layer", help="The layer, if the project has several.")


@dataclass(frozen=True)
class Outcome:
    """A command's result, for programs and for people."""

    data: Mapping[str, Any]
    text: str
    status: int = 0


def reports(run: Callable[..., Outcome]) -> Callable[..., None]:
    """Give a command --json, print its outcome or its error, and exit with the right status."""

    @click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
    @wraps(run)
    def command(as_json: bool, **options: Any) -> None:
        try:
            outcome = run(**options)
        except Exception as error:
            if (words := _explained(error)) is None:
                raise
            say(f"Error: {words}")
            outcome = Outcome({"error": words}, "", FAILED)
        if as_json or outcome.text:
            click.echo(json.dumps(outcome.data) if as_json else outcome.text)
        sys.exit(outcome.status)

    return command


def _explained(error: Exception) -> str | None:
    """None for a fault of the program's own, and for a closed pipe, which click takes quietly."""
    if isinstance(error, InputError):
        return str(error)
    from annotation.site import outages

    if outage := outages.behind(error):
        return outage.words
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    return None


def say(message: str) -> None:
    click.echo(message, err=True)


def open_database() -> None:
    """Start Django and bring the database up to date. Call it before importing any model."""
    import django
    from django.db import Error, connection

    # Jobs make offsets by the million, and looking for cycles among them is a fifth of their time.
    gc.set_threshold(50_000)
    try:
        django.setup()
        from annotation.site.schema import migrate

        migrate()
    except Error as error:
        connection.close()  # or the next try would use it again, dead or not
        raise InputError(f"The database cannot be opened: {error}") from None
    except OSError as error:
        raise InputError(f"GOLDSPAN_HOME cannot be used: {error}") from None


def open_project(name: str) -> "Project":
    open_database()
    from annotation.domain.setup import projects

    return projects.find(name)


def open_layer(project: str, name: str | None) -> "Layer":
    found = open_project(project)
    from annotation.domain.setup import layers

    return layers.find(found, name)


def run_job(job: "Job") -> dict[str, Any]:
    """Run a job in the foreground, with a progress bar on a terminal, and give its result."""
    from tqdm import tqdm

    from annotation.domain.background import jobs

    shape = "{desc} {percentage:3.0f}% {bar} {elapsed}"
    with tqdm(total=1, desc=job.title, bar_format=shape, leave=False, disable=None) as bar:
        jobs.run_here(job, lambda fraction: bar.update(fraction - bar.n))
    if job.state != job.State.DONE:
        raise InputError(job.error or f"{job.title} was cancelled.")
    return job.result or {}
