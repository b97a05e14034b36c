"""Serve the pages and the API.

It migrates the database first. Without GOLDSPAN_REDIS_URL it also runs the embedded worker.
"""

import click

from annotation.commands._running import Outcome, open_database, reports, say


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
@click.option("--processes", type=click.IntRange(1), default=2, show_default=True)
@reports
def command(host: str, port: int, processes: int) -> Outcome:
    open_database()
    from django.conf import settings

    from annotation.domain.identity import links
    from annotation.site import server

    listener = server.listen(host, port)
    url = settings.PUBLIC_URL or f"http://127.0.0.1:{listener.getsockname()[1]}"
    links.remember_server(url)
    greeting = f"Goldspan is at {url}/"
    if first := links.for_first_admin():
        greeting += f"\nThere is no admin yet. To become the first, open {first.url(url)}"
    server.serve(listener, processes=processes, on_ready=lambda: say(greeting))
    return Outcome({"url": url}, "")
