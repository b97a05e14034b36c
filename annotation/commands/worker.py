"""Run a worker, which takes one job at a time.

Start as many as you want. They share the work through GOLDSPAN_REDIS_URL.
"""

import time

import click

from annotation.commands._running import Outcome, open_database, reports, say
from tagging.errors import InputError

QUEUES = ["default", "taggers"]
PATIENCE = 60  # seconds


@click.command()
@click.option("--queue", "queues", type=click.Choice(QUEUES), multiple=True, default=QUEUES)
@click.option("--parent", type=int, hidden=True)
@reports
def command(queues: tuple[str, ...], parent: int | None) -> Outcome:
    _wait_for_database()
    from annotation.site import worker

    worker.work(queues, parent=parent)
    return Outcome({}, "")


def _wait_for_database() -> None:
    """A worker may be started just as the database is restarting."""
    from annotation.site import outages

    for waited in range(PATIENCE + 1):
        try:
            open_database()
            return
        except InputError as error:
            if outages.behind(error) != outages.AWAY or waited == PATIENCE:
                raise
            if not waited:
                say(f"{error}\nTrying again for {PATIENCE} s.")
            time.sleep(1)
