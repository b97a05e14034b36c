"""Check the installation, and say what to do about each problem.

The exit status is 1 if there is a problem. A warning leaves it at 0.
"""

import click

from annotation.commands._running import FAILED, Outcome, open_database, reports


@click.command()
@reports
def command() -> Outcome:
    open_database()
    from annotation.domain.operating import checkup

    found = list(checkup.findings())
    healthy = all(each.level != "problem" for each in found)
    return Outcome(
        {"healthy": healthy, "findings": [each._asdict() for each in found]},
        "\n".join(f"{each.level:8} {each.subject:9} {each.words}" for each in found),
        0 if healthy else FAILED,
    )
