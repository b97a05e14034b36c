"""Every page and call, by every method, as everyone. A new route must be added to a table here."""

import html
import re
from html.parser import HTMLParser

import pytest
from django.db import transaction
from django.test import Client

from annotation.domain.annotating import annotations
from annotation.domain.identity import people
from annotation.models import Annotation, Role
from tests.building import add, annotate, api_for, make_layer, member
from tests.quality import OSLO, marked, span
from tests.routes import METHODS, filled, routes
from tests.scene import API, HIDDEN, MARKUP, make_scene

# The outsider is an admin of another project, and the owner is an admin of the installation.
STANDINGS = ["anonymous", "outsider", "annotator", "adjudicator", "admin", "owner"]

# The lowest standing that may use each URL name, or one method of it. "self" is for a row of the
# annotator's own that nobody else may use, and "key" is for the holder of a key, which none is.
PAGES = {
    "anonymous": "login logout healthz readyz api:description api:reference",
    "key": "link demo single-sign-on single-sign-on-done",
    "outsider": "home account new-token jobs audit",
    "self": "revoke-token",
    "annotator": "project layer annotate annotate-history feedback",
    "adjudicator": """adjudicate adjudicate-review adjudicate-unknowns adjudicate-bulk
        adjudicate-history adjudicate-undo document documents concordance count-readings
        bulk-changes bulk-change quality quality-labels quality-pairs quality-disagreements
        quality-annotators quality-mistakes quality-work quality-checks quality-suspicions""",
    "admin": """overview job-progress import import-preview import-report import-undo export
        exported releases release splits check-leakage taggers tagger train-tagger pretag crosscheck
        change-loop use-tagger remove-tagger try-tagger evaluations evaluation text text-versions
        look-again text-vocabulary tokens settings settings-silent settings-label
        settings-label-uses settings-label-act settings-guidelines settings-preview settings-layer
        settings-new-layer settings-outside settings-people settings-member settings-invite
        settings-withdraw settings-workflow settings-stalled settings-pilot settings-new-batch
        settings-batch settings-batch-act settings-webhooks settings-remove-webhook
        settings-project job job-retry erase-document""",
    "owner": "new-project users change-user delete-project",
}
CALLS = {
    "outsider": "account password api-tokens presets projects:GET jobs audit",
    "self": "api-token annotation skip lease",
    "annotator": """next my-annotations my-pace my-feedback offer-values project:GET layers:GET
        layer-settings:GET labels:GET guidelines:GET""",
    "adjudicator": """task task-gold approve send-back reviews unknowns steps step conflicts
        next-conflicts proposals decision postpone alike progress agreement disagreements annotators
        mistakes work hidden-checks documents concordance bulk-changes suspicions next-suspicions
        settle-suspicion postpone-suspicion alike-suspicions""",
    "admin": """project members member invitations invitation layers layer-settings layer-tasks
        guidelines labels label restore-label merge-label recheck-label declare-absent batches batch
        pilots skips make-do activity uploads imports import-preview import-report import-undo
        exports export-check download releases release release-download splits leakage job
        cancel-job taggers tagger use-tagger download-tagger tag pretag evaluations crosscheck loop
        text-versions look-again playground vocabulary task-tokens webhooks webhook deliveries
        retry-job erase-document""",
    "owner": "projects users user reset-link delete-project",
}


@pytest.fixture
def scene(db):
    return make_scene()


def needed(table, name, method):
    found = {word: standing for standing, words in table.items() for word in words.split()}
    assert found.keys() & {name, f"{name}:{method}"}, f"Who may use {name}? Add it to the table."
    return found.get(f"{name}:{method}") or found[name]


def ask(visitor, user, method, url, name):
    """Whatever the request changes is undone."""
    with transaction.atomic():
        content = "{}" if url.startswith("/api/") else ""
        answer = visitor.generic(method, url, content, "application/json")
        transaction.set_rollback(True)
    if user and name == "logout":
        visitor.force_login(user)
    return answer


def turned_away(answer):
    to_login = answer.status_code == 302 and answer.url.startswith("/login/?next=")
    return 401 if to_login else answer.status_code if answer.status_code in (401, 403, 404) else 0


def right_refusal(standing, lowest, url):
    """0 is none. An outsider does not even learn that a project exists."""
    if lowest == "key" or (standing == "owner" and "/import/uploads/" in url):  # the sender's own
        return 404
    if standing == "anonymous":
        return 0 if lowest == "anonymous" else 401
    if lowest == "self":
        return 0 if standing == "annotator" else 404
    if STANDINGS.index(standing) >= STANDINGS.index(lowest):
        return 0
    return 404 if standing == "outsider" and (lowest != "owner" or "/notes/" in url) else 403


class Injections(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        names = [tag, *(name for name, _ in attributes), dict(attributes).get("href", "")[:14]]
        self.found += [name for name in names if name in ("xss", "onxss", "javascript:xss")]


def quotes_the_project(answer):
    """The page's CSRF token and a new API token are random letters, which can spell anything."""
    return "xss" in re.sub(r"\w{64}|gs_[\w-]+", "", answer.text)


def faults_in(answer, standing):
    if answer.status_code >= 500:
        yield answer.status_code
    if "default-src 'self'" not in answer["Content-Security-Policy"] or "Xss" in answer.headers:
        yield "headers"
    if answer.streaming:
        if not answer["Content-Disposition"].startswith("attachment"):
            yield "a file is shown as a page"
        return
    if "html" in answer.get("Content-Type", "") and Injections(answer.text).found:
        yield "markup"
    if standing in ("anonymous", "outsider") and quotes_the_project(answer):
        yield "the project's words"
    if standing == "annotator" and re.search(f"{HIDDEN}|hidden_check\\b|check_one_in", answer.text):
        yield "others' work"


def test_each_route_is_open_to_those_it_is_for_and_keeps_text_as_text(scene):
    visitors = {standing: Client(raise_request_exception=False) for standing in STANDINGS}
    for standing, user in scene.people.items():
        visitors[standing].force_login(user)
    ids = scene.ids | {"tokens": scene.people["annotator"].tokens.get().id}
    faults, with_markup, seen = [], set(), set()
    for path, name, is_call, methods in routes():
        seen.add(name)
        table = CALLS if is_call else PAGES
        for method in methods:
            lowest, url = needed(table, name, method), filled(path, ids)
            for standing, visitor in visitors.items():
                if table is PAGES and method in METHODS[2:] and standing != "annotator":
                    continue  # a page takes these as it takes GET
                answer = ask(visitor, scene.people.get(standing), method, url, name)
                wrong = [*faults_in(answer, standing)]
                if answer.status_code != 405 and turned_away(answer) != right_refusal(
                    standing, lowest, url
                ):
                    wrong.append(answer.status_code)
                faults += [f"{standing} {method} {url}: {each}" for each in wrong]
                if table is PAGES and not answer.streaming and "&lt;xss" in answer.text:
                    with_markup.add(name)
            if "<str:slug>" in path and re.search("<int:|<str:(name|upload)>", path):
                # Nor does a project's own address lead its admin to another's rows.
                url = url.replace("/notes/", "/elsewhere/")
                answer = ask(visitors["outsider"], None, method, url, name)
                if answer.status_code not in (400, 404, 405) or quotes_the_project(answer):
                    faults.append(f"outsider {method} {url}: {answer.status_code}")
    assert not faults, "\n".join(faults)
    listed = " ".join([*PAGES.values(), *CALLS.values()])
    assert set(re.sub(":[A-Z]+", "", listed).split()) == seen
    assert {"documents", "import-report", "quality-disagreements", "users"} <= with_markup


def test_working_through_tasks_and_hidden_checks_shows_nothing_of_others_or_of_gold(scene):
    me = scene.people["annotator"]
    api, shapes, said = api_for(me), set(), ""
    while (answer := api.post(f"{API}/next")).status_code == 200:
        task = answer.json()
        assert task["spans"] == []
        shapes.add((*task, *task["document"], task["document"]["group"]))
        save = {"revision": 0, "spans": [span(5, 9)], "submit": True}
        url = f"/api/v1/annotations/{task['id']}"
        stale = api.put(url, save | {"revision": 7})
        said += answer.text + stale.text + api.put(url, save).text + api.get(url).text
    said += "".join(api.get(f"{API}/{own}").text for own in ("my-annotations", "my-feedback"))
    assert {work.hidden_check for work in me.annotations.all()} == {True, False}
    assert len(shapes) == 1
    assert re.findall(f".{{80}}{HIDDEN}", said) == []
    for other in Annotation.objects.exclude(annotator=me):
        assert api.get(f"/api/v1/annotations/{other.id}").status_code == 404


@pytest.mark.parametrize("role_elsewhere", [Role.ANNOTATOR, Role.ADMIN])
def test_nothing_tells_an_annotator_whether_their_partner_agrees(layer, client, role_elsewhere):
    add(layer, marked("Oslo", partner=[span(0, 4)]))
    client.force_login(me := member(layer, "me"))
    people.set_role(project=make_layer("elsewhere").project, user=me, role=role_elsewhere)
    work = annotate(layer, me)
    conflict = f"/api/v1/conflicts/{layer.conflicts.get().id}"
    own = [f"{API}/my-feedback", "/", "/p/notes/entities/feedback/"]

    def seen():
        answers = [client.put(f"{conflict}/decision"), client.post(f"{conflict}/later")]
        answers += map(client.get, [f"{conflict}/alike", *own])
        return [(each.status_code, re.sub(r"\w{64}", "", each.text)) for each in answers]

    disputed = seen()
    annotations.save(annotation=work, revision=1, spans=[OSLO])
    assert layer.tasks.get().state == "done"
    assert seen() == disputed


def test_only_the_installations_admins_name_a_file_for_the_server_to_load(scene, tmp_path):
    admin, path = api_for(scene.people["admin"]), str(tmp_path)
    subwords = {"format": "huggingface", "tokenizer": path}
    for call, body in [
        ("exports", subwords),
        ("exports/check", subwords),
        ("releases", subwords | {"name": "v2"}),
        ("taggers", {"tagger": "frequent", "model": path}),
        ("text/playground", {"text": "a", "subwords": path}),
    ]:
        assert admin.post(f"{API}/{call}", body).status_code == 403, call


@pytest.mark.parametrize("page", ["<p>{}", '<p title="{}">', "<script>'{}'", "<textarea>{}"])
def test_the_walk_would_notice_markup_that_was_not_escaped(page):
    assert Injections(page.format(MARKUP)).found
    assert not Injections(page.format(html.escape(MARKUP))).found
