"""Telling other programs that a job has ended, signed as the Standard Webhooks specification says.

Messages are made from the Job table and not by the jobs, so none is lost when a process dies. They
hold ids, names and states: never a job's result or error, which can quote a document.
"""

import base64
import hmac
import secrets
import ssl
import uuid
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import msgspec
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.domain.actions import log
from annotation.domain.browsing import bulk_changes, concordance
from annotation.domain.exporting import exports, releases
from annotation.models import Delivery, Job, Project, User, Webhook
from tagging.errors import InputError

if TYPE_CHECKING:
    import httpx

MOST_WEBHOOKS = 20  # in a project
PATIENCE_SECONDS = 10
WAITS = [timedelta(minutes=minutes) for minutes in (0.5, 2, 10, 60, 240, 720)]  # between attempts
KEPT = timedelta(days=7)
_SECRET_PREFIX = "whsec_"
# Jobs that only answer a question. Pages start them as people try options out.
_LOOKING = (exports.check_export, bulk_changes.look, concordance.count_readings)
_PREVIEWS = (
    Q(kind__in=[kind.name for kind in _LOOKING])
    | Q(params__dry_run=True)
    | Q(params__options__dry_run=True)
)


@transaction.atomic
def add(*, project: Project, url: str, by: User) -> Webhook:
    if not is_allowed(url):
        allowed = ", ".join(settings.WEBHOOK_URLS) or "none"
        raise InputError(
            f"Webhooks go only to addresses under those in GOLDSPAN_WEBHOOK_URLS ({allowed}). "
            "Whoever runs this server can add yours."
        )
    if project.webhooks.count() >= MOST_WEBHOOKS:
        raise InputError(f"A project can have at most {MOST_WEBHOOKS} webhooks.")
    secret = _SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    webhook = project.webhooks.create(url=url, secret=secret)
    log("webhook:added", by=by, project=project, webhook=webhook.id)
    return webhook


@transaction.atomic
def remove(*, webhook: Webhook, by: User) -> None:
    log("webhook:removed", by=by, project=webhook.project, webhook=webhook.id)
    webhook.delete()


def is_allowed(address: str) -> bool:
    """Read by the library that will send to it, so that the two cannot differ on its host."""
    import httpx

    try:
        url = httpx.URL(address)
        if url.userinfo or ".." in url.path or "\\" in url.path:
            return False
        return any(_is_under(url, httpx.URL(allowed)) for allowed in settings.WEBHOOK_URLS)
    except (httpx.InvalidURL, UnicodeError):
        return False


def announce() -> None:
    """Make a message for each job that has ended, and send those that are due."""
    now = timezone.now()
    for webhook in Webhook.objects.select_related("project"):
        told = webhook.deliveries.filter(job=OuterRef("id"), finished=OuterRef("finished"))
        # A subquery, since negating a test of a key would drop the jobs that lack the key.
        is_preview = Exists(Job.objects.filter(_PREVIEWS, id=OuterRef("id")))
        ended = webhook.project.jobs.filter(
            ~Exists(told),
            ~is_preview,
            finished__gt=max(webhook.created, now - KEPT),
            routine=False,
            parent=None,
        )
        new = [
            Delivery(webhook=webhook, job=job, finished=finished, message=_message(job), due=now)
            for job in ended.order_by("finished")
            if (finished := job.finished) and not job.active
        ]
        Delivery.objects.bulk_create(new, ignore_conflicts=True)
    for delivery in Delivery.objects.filter(due__lte=now).select_related("webhook").order_by("id"):
        _attempt(delivery)
    if (old := Delivery.objects.filter(finished__lt=now - KEPT, due=None)).exists():
        old.delete()


def _is_under(url: "httpx.URL", allowed: "httpx.URL") -> bool:
    same_server = (url.scheme, url.netloc) == (allowed.scheme, allowed.netloc)
    return same_server and f"{url.path}/".startswith(f"{allowed.path.rstrip('/')}/")


def _message(job: Job) -> dict[str, Any]:
    assert job.project is not None and job.finished is not None
    data: dict[str, Any] = {
        "project": job.project.slug,
        "layer": job.layer.name if job.layer else None,
        "job": {"id": job.id, "title": job.title, "state": job.state},
    }
    if job.kind == releases.make_release.name and job.result:
        data["release"] = {"id": job.result["id"], "name": job.result["name"]}
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "release.made" if "release" in data else "job.finished",
        "timestamp": job.finished.isoformat(),
        "data": data,
    }


def _attempt(delivery: Delivery) -> None:
    """Setting the next attempt first claims this one, among workers and against a crash."""
    row, made = Delivery.objects.filter(id=delivery.id), delivery.attempts
    again = timezone.now() + WAITS[made] if made < len(WAITS) else None
    if row.filter(attempts=made).update(attempts=made + 1, due=again):
        delivered, outcome = _send(delivery)
        row.update(delivered=delivered, outcome=outcome, due=None if delivered else again)


def _send(delivery: Delivery) -> tuple[bool, str]:
    import httpx

    webhook, content = delivery.webhook, msgspec.json.encode(delivery.message)
    if not is_allowed(webhook.url):
        return False, "The address is no longer allowed"
    name, time = delivery.message["id"], str(int(timezone.now().timestamp()))
    key = base64.b64decode(webhook.secret.removeprefix(_SECRET_PREFIX))
    signature = hmac.digest(key, f"{name}.{time}.".encode() + content, "sha256")
    headers = {
        "Content-Type": "application/json",
        "Webhook-Id": name,
        "Webhook-Timestamp": time,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        with httpx.stream(  # the answer's body is never read
            "POST",
            webhook.url,
            content=content,
            headers=headers,
            timeout=PATIENCE_SECONDS,
            follow_redirects=False,
            trust_env=False,
            verify=ssl.create_default_context(),
        ) as answer:
            return answer.is_success, f"Answered {answer.status_code}"
    except httpx.HTTPError as error:
        return False, f"No answer ({type(error).__name__})"
