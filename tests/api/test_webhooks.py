import json

import pytest
import standardwebhooks
from django.utils import timezone

from annotation.domain.operating import webhooks
from annotation.models import Delivery, Role
from tests.building import add, api_for, make_layer, member, run_jobs
from tests.serving import QuietHandler, serving

HOOKS = "/api/v1/projects/notes/webhooks"


@pytest.fixture
def receiver(settings):
    """A server that keeps what it `got`, and gives its `answers` in turn, and then 204."""

    class Handler(QuietHandler):
        def do_POST(self):
            server.got.append((self.path, dict(self.headers), self.content()))
            if status := server.answers.pop(0) if server.answers else 204:  # 0 hangs up
                self.send_response(status)
                self.send_header("Location", "/hooks/moved")
                self.end_headers()

    with serving(Handler) as server:
        server.got, server.answers, server.url = [], [], f"{server.url}/hooks"
        settings.WEBHOOK_URLS = [server.url]
        yield server


@pytest.fixture
def admin(layer):
    return api_for(member(layer, "lead", Role.ADMIN))


def test_jobs_and_releases_are_announced_once_signed_and_without_text(layer, admin, receiver):
    add(layer, "before the webhook")
    secret = admin.post(HOOKS, {"url": f"{receiver.url}/a"}).json()["secret"]
    assert secret not in admin.get(HOOKS).text
    add(layer, {"text": "Ann is ill", "spans": [{"start": 0, "end": 3, "label": "PER"}]})
    add(make_layer("elsewhere"), "another project's")
    admin.post("/api/v1/projects/notes/releases", {"name": "v1"})
    run_jobs(routines=True)
    webhooks.announce()
    webhooks.announce()
    verifier = standardwebhooks.Webhook(secret)
    imported, released = (verifier.verify(content, sent) for _, sent, content in receiver.got)
    assert (imported["type"], imported["data"]["job"]["state"]) == ("job.finished", "done")
    assert (released["type"], released["data"]["release"]["name"]) == ("release.made", "v1")
    assert "Ann" not in json.dumps([imported, released])


def test_previews_and_dry_runs_are_not_announced(layer, admin, receiver):
    add(layer, "in Oslo")
    admin.post(HOOKS, {"url": receiver.url})
    for call, body in [
        ("exports/check", {}),
        ("bulk-changes?preview=true", {"do": "recheck"}),
        ("imports", {"text": "in Lima", "dry_run": True}),
        ("text/versions", {"tokenizer": "whitespace", "dry_run": True}),
        ("text/versions", {"tokenizer": "whitespace"}),
        ("exports", {}),
    ]:
        assert admin.post(f"/api/v1/projects/notes/{call}", body).status_code == 202
    run_jobs()
    webhooks.announce()
    told = [json.loads(content)["data"]["job"]["title"] for _, _, content in receiver.got]
    assert told == ["Retokenizing", "Export"]


def test_a_message_is_sent_again_later_and_follows_no_redirect(layer, admin, receiver):
    made = admin.post(HOOKS, {"url": receiver.url}).json()
    add(layer, "one")
    receiver.answers, outcomes = [307, 500, 0], []
    for _ in range(5):
        webhooks.announce()
        webhooks.announce()  # too soon for the next attempt
        (shown,) = admin.get(f"/api/v1/webhooks/{made['id']}/deliveries").json()["results"]
        outcomes.append(shown["outcome"][:12])
        Delivery.objects.exclude(due=None).update(due=timezone.now())
    assert outcomes == ["Answered 307", "Answered 500", "No answer (R", *["Answered 204"] * 2]
    assert [path for path, _, _ in receiver.got] == ["/hooks"] * 4
    assert len({sent["Webhook-Id"] for _, sent, _ in receiver.got}) == 1


def test_nothing_goes_to_an_address_that_is_no_longer_allowed(layer, admin, receiver, settings):
    admin.post(HOOKS, {"url": receiver.url})
    add(layer, "one")
    settings.WEBHOOK_URLS = []
    for _ in range(10):
        webhooks.announce()
        Delivery.objects.exclude(due=None).update(due=timezone.now())
    assert receiver.got == []
    assert Delivery.objects.get(due=None, delivered=False).attempts == len(webhooks.WAITS) + 1
    assert "GOLDSPAN_WEBHOOK_URLS" in admin.post(HOOKS, {"url": receiver.url}).json()["detail"]


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("https://ci.invalid/hooks", True),
        ("https://CI.invalid:443/hooks/a?b=c", True),
        ("http://ci.invalid/hooks", False),
        ("https://ci.invalid:8443/hooks", False),
        ("https://ci.invalid.other.invalid/hooks", False),
        ("https://ci.invalid@other.invalid/hooks", False),
        ("https://ci.invalid/hooks-not", False),
        ("https://ci.invalid/hooks/../admin", False),
        ("https://ci.invalid/hooks/%2e%2e/admin", False),
        ("https://ci.invalid/hooks\n", False),
        ("https://[/hooks", False),
        ("", False),
    ],
)
def test_an_address_must_be_under_an_allowed_one(settings, address, allowed):
    settings.WEBHOOK_URLS = ["https://ci.invalid/hooks/"]
    assert webhooks.is_allowed(address) is allowed
