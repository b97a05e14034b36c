"""A worker process: a solo Celery worker, and a thread that feeds it from the Job table."""

import itertools
import logging
import os
import threading
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connection

from annotation.domain.background import sending, sweep
from annotation.domain.operating import webhooks
from annotation.models import Job
from annotation.site import presence
from annotation.site.celery import app

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 1.0
THOROUGH_EVERY = 20  # sweeps
# Without Redis nothing else can tell the worker of a new job, so it looks often.
FEED_SECONDS = SWEEP_SECONDS if settings.REDIS_URL else 0.05


def work(queues: Sequence[str], *, parent: int | None = None) -> None:
    """Run jobs until stopped or, for an embedded worker, until its parent has gone."""
    _stand_back(15 if set(queues) == {Job.Queue.TAGGERS} else 5)
    if not settings.REDIS_URL:
        sending.forget_sent(queues)
        # Celery warns against root because of what a broker might send. This one is in-process.
        warnings.simplefilter("ignore", SecurityWarning)
    threading.Thread(target=_feed, args=(queues, parent), daemon=True).start()
    threading.Thread(target=_show_presence, args=(queues,), daemon=True).start()
    if settings.WEBHOOK_URLS:  # apart, so that a slow receiver holds up no job
        threading.Thread(target=_announce, daemon=True).start()
    worker = app.Worker(
        queues=list(queues),
        pool="solo",
        concurrency=1,
        hostname=f"goldspan-{os.getpid()}@%h",
        loglevel="WARNING",
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()


def _stand_back(niceness: int) -> None:
    """So that no job, and training least of all, makes an annotator wait."""
    os.nice(niceness)
    # Linux shares the cores among sessions first, and the database and the browser have their own.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(niceness))


def _show_presence(queues: Sequence[str]) -> None:
    while True:
        with suppress(OSError):  # a full disk is reported by whatever needs the room
            presence.show(queues)
        time.sleep(presence.SECONDS)


def _announce() -> None:
    while True:
        time.sleep(SWEEP_SECONDS)
        try:
            webhooks.announce()
        except Exception:
            logger.exception("Webhooks could not be sent, and will be tried again.")
            connection.close()


def _feed(queues: Sequence[str], parent: int | None) -> None:
    swept, sweeps = 0.0, itertools.count()
    while parent in (None, os.getppid()):
        try:
            if time.monotonic() - swept >= SWEEP_SECONDS:
                swept = time.monotonic()
                sweep.sweep(thorough=next(sweeps) % THOROUGH_EVERY == 0)
            sending.send_waiting(queues)
        except Exception:
            logger.exception("The sweep failed, and will be tried again.")
            connection.close()
            time.sleep(SWEEP_SECONDS)
        time.sleep(FEED_SECONDS)
    os._exit(1)  # whatever was running is picked up again once its heartbeat stops
