"""A project with one of everything, in which whatever people can type is markup."""

from types import SimpleNamespace

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import override_settings

from annotation.domain.background import jobs
from annotation.domain.identity import people
from annotation.domain.operating import webhooks
from annotation.domain.quality import checks
from annotation.domain.setup import guidelines
from annotation.models import Job, Role, TaggerVersion
from tests.building import add, api_for, make_layer, member, run_jobs
from tests.quality import span

MARKUP = "='\"></script></textarea><xss onxss=1>"
LINES = f"{MARKUP}\r\nXss: 1"
LABEL = "='\"><xss>"
HIDDEN = "not-for-annotators"  # in all that is others' work, gold, or says that a task is a check
API = "/api/v1/projects/notes"


def make_scene():
    """Its `people` by their standing, and in `ids`, a row for each word that names a table."""
    layer = make_layer(names=("LOC", LABEL))
    layer.project.name = layer.project.description = MARKUP
    layer.project.save()
    cast = {
        "outsider": member(make_layer("elsewhere"), "outsider", Role.ADMIN),
        "annotator": member(layer, f"annotator {MARKUP}"),
        "adjudicator": member(layer, f"adjudicator {HIDDEN} {MARKUP}", Role.ADJUDICATOR),
        "admin": member(layer, f"admin {HIDDEN} {MARKUP}", Role.ADMIN),
        "owner": people.add_user(name="owner", admin=True),
    }
    rival = member(layer, f"rival {HIDDEN} {MARKUP}")
    annotator, judge, admin = (api_for(cast[n]) for n in ("annotator", "adjudicator", "admin"))
    api_for(cast["owner"])
    add(layer, *_documents(rival.username))
    ids = {"members": rival.id, "users": rival.id, "labels": layer.label_set.by_name[LABEL].id}

    def call(method, path, body=None, **options):
        answer = method(path if path.startswith("/") else f"{API}/{path}", body or {}, **options)
        assert answer.status_code < 300, (path, answer.text)
        run_jobs()
        return answer.json()

    call(admin.patch, f"/api/v1/labels/{ids['labels']}", {"description": LINES})
    call(admin.put, "layers/entities/guidelines", {"text": f"{LINES}\n\n[a](javascript:xss)"})
    assert "xss" in guidelines.text_of(layer)
    for _ in range(2):
        work = call(annotator.post, "next")
        save = {"revision": 0, "spans": [span(0, 4, LABEL, comment=LINES)], "submit": True}
        call(annotator.put, f"/api/v1/annotations/{work['id']}", save | {"note": LINES})
    decided, disputed = layer.conflicts.order_by("id")
    answer = {"spans": [span(0, 4)], "reason": LINES}  # which the annotator's feedback shows
    ids["steps"] = call(judge.put, f"/api/v1/conflicts/{decided.id}/decision", answer)["step"]
    ids |= {"conflicts": disputed.id, "tasks": disputed.task_id, "annotations": work["id"]}

    def upload():
        files = {"file": SimpleUploadedFile("f", LINES.encode()), "paths": '["=<xss>\\"\\n.txt"]'}
        return call(admin.post, "uploads", files, format="multipart")["upload"]

    ids["imports"] = call(admin.post, "imports", {"upload": upload()})["id"]
    ids["uploads"] = upload()
    ids["jobs"] = call(admin.post, "exports", {"format": "jsonl"})["id"]
    call(admin.post, "releases", {"name": "v1", "format": "jsonl"})
    call(admin.post, "text/vocabulary")
    call(admin.post, "taggers", {"tagger": "frequent"})
    ids["evaluations"] = call(admin.post, "evaluations")["id"]
    change = {"do": "relabel", "label": "LOC", "to": LABEL}
    ids["changes"] = call(judge.post, "bulk-changes?preview=true", change)["id"]
    batch = {"batch": {"name": MARKUP}}
    ids["batches"] = call(admin.post, "layers/entities/batches", batch)["id"]
    ids["invitations"] = call(admin.post, "invitations", {"note": MARKUP})["id"]
    with override_settings(WEBHOOK_URLS=["https://ci.invalid"]):
        url = f"{settings.WEBHOOK_URLS[0]}/{MARKUP}"
        ids["webhooks"] = webhooks.add(project=layer.project, url=url, by=cast["admin"]).id
    call(judge.put, "hidden-checks", {"one_in": 2})
    layer.refresh_from_db()
    jobs.run_here(checks.restock.new(layer=layer))
    run_jobs(routines=True)
    assert not Job.objects.filter(state="failed").values_list("error")
    ids["suspicions"] = layer.suspicions.first().id
    ids["releases"] = layer.releases.get().id
    ids["taggers"] = TaggerVersion.objects.first().name
    return SimpleNamespace(layer=layer, people=cast, ids=ids)


def _documents(rival):
    secret = f"{HIDDEN} {LINES}"
    work = {"annotator": rival, "note": secret, "spans": [span(0, 4, comment=secret)]}
    for n in range(8):
        named = {"id": f"{n} {MARKUP}", "group": f"{n} {MARKUP}", "meta": {MARKUP: LINES}}
        yield {"text": f"Oslo open {n} {LINES}", "annotations": [work], **named}
    for n in range(14):
        gold = [span(0, 4, "LOC" if n else LABEL, comment=secret)]
        named = {"id": f"{HIDDEN} {n}", "split": "test" if n > 10 else "train"}
        yield {"text": f"Oslo gold {n} {LINES}", "spans": gold, **named}
