"""Telling the workers of queued jobs. A message is only an id, and a lost one is sent again."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models import Job, prepared

logger = logging.getLogger(__name__)

CELERY_TASK = "goldspan.run_job"
RESEND = timedelta(seconds=settings.LOST_SECONDS * 0.75)  # a message may have been lost by now


def send_new(job: Job) -> None:
    if not _send(job.id, job.queue):
        logger.warning("Redis cannot be reached. Job %s waits until it can.", job.id)


def send_waiting(queues: Sequence[str]) -> None:
    """Send the queued jobs that were never sent, or whose message may have been lost."""
    for job_id, queue in _unsent(queues, timezone.now() - RESEND):
        if not _send(job_id, queue):
            return  # Celery logs the outage


def forget_sent(queues: Sequence[str]) -> None:
    """An embedded worker's broker went with it, and so did its messages."""
    Job.objects.filter(state=Job.State.QUEUED, queue__in=queues).update(sent=None)


@prepared.select
def _unsent(queues: Sequence[str], since: datetime) -> QuerySet[Job, Any]:
    waiting = Job.objects.filter(Q(sent=None) | Q(sent__lt=since), state=Job.State.QUEUED)
    return waiting.filter(queue__in=queues).order_by("routine", "id").values_list("id", "queue")


def _send(job_id: int, queue: str) -> bool:
    from kombu.exceptions import OperationalError

    from annotation.site.celery import app

    try:
        app.send_task(CELERY_TASK, args=[job_id], queue=queue)
    except OperationalError:
        return False
    Job.objects.filter(id=job_id).update(sent=timezone.now())
    return True
