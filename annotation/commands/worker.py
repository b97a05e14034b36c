"""Run a worker, which takes one job at a time.

Start as many as you want. They share the work through GOLDSPAN_REDIS_URL.
"""

import click

from annotation.commands._running import Outcome, open_database, reports

QUEUES = ["default", "taggers"]


@click.command()
@click.option("--queue", "queues", type=click.Choice(QUEUES), multiple=True, default=QUEUES)
@click.option("--parent", type=int, hidden=True)
@reports
def command(queues: tuple[str, ...], parent: int | None) -> Outcome:
    open_database()
    from annotation.site import worker

    worker.work(queues, parent=parent)
    return Outcome({}, "")
