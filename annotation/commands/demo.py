"""Serve a demo project, and print a way in.

The demo lives in a temporary folder, apart from real data, and starts afresh each time.
"""

import os
import secrets
from tempfile import TemporaryDirectory

import click

from annotation.commands._running import Outcome, open_database, reports, say

USUAL_PORT = 8000


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help="By default 8000, or else a free one.")
@reports
def command(port: int | None) -> Outcome:
    key = secrets.token_urlsafe(16)
    with TemporaryDirectory(prefix="goldspan-demo-") as home:
        for name in [name for name in os.environ if name.startswith("GOLDSPAN_")]:
            del os.environ[name]
        os.environ.update(GOLDSPAN_HOME=home, GOLDSPAN_DEMO_KEY=key)
        _serve(port, key)
    return Outcome({}, "")


def _serve(port: int | None, key: str) -> None:
    open_database()
    from annotation.demo import loading
    from annotation.site import server
    from tagging.errors import InputError

    try:
        listener = server.listen("127.0.0.1", USUAL_PORT if port is None else port)
    except InputError:
        if port is not None:
            raise
        listener = server.listen("127.0.0.1", 0)
    say("Loading the demo. Its notes are invented and its annotators are simulated.")
    loading.load()
    link = f"http://127.0.0.1:{listener.getsockname()[1]}/demo/?key={key}"
    server.serve(
        listener,
        processes=2,
        on_ready=lambda: click.echo(f"\n  Open {link}\n\nCtrl+C stops it. Nothing is kept."),
    )
