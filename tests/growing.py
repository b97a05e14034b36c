"""Adding more of everything to the project of `tests.scene`."""

from django.conf import settings
from django.test import override_settings

from annotation.domain.background import jobs
from annotation.domain.identity import people
from annotation.domain.operating import webhooks
from annotation.domain.quality import checks
from annotation.domain.setup import layers
from annotation.domain.text import segments
from annotation.models import Job, Role, Task
from tests.building import add, api_for, make_layer, member, run_jobs
from tests.quality import marked, span
from tests.scene import API


def grow(scene, *names):
    """Each name is a new word of four letters. The rows that have pages of their own grow too."""
    for name in names:
        _add_everything(scene, name)
    run_jobs(routines=True)
    webhooks.announce()  # their address is no longer allowed, so nothing is sent
    assert not Job.objects.filter(state="failed").values_list("error")


def _add_everything(scene, name):
    layer, cast = scene.layer, scene.people
    annotator, owner = api_for(cast["annotator"]), api_for(cast["owner"])

    def call(method, path, body=None):
        url = path if path.startswith("/") else f"{API}/{path}"
        answer = method(f"{url}?layer={layer.name}", body or {})
        assert answer.status_code < 300, (path, answer.text)
        run_jobs()
        return answer.json() if answer.content else None

    here = {"layer": layer.name}
    newcomer = member(layer, name)
    newcomer.identities.create(issuer="https://id.invalid", subject=name)
    people.set_role(project=make_layer(name).project, user=cast["annotator"], role=Role.ADMIN)
    layers.create(project=layer.project, name=name)
    segments.new_tokenization(layer.project)
    call(owner.post, "invitations", {"note": name})
    call(owner.post, "layers/entities/labels", {"labels": [{"name": name}]})
    call(owner.put, "layers/entities/guidelines", {"text": name})
    call(owner.post, "layers/entities/batches", {"batch": {"name": name, "people": [name]}})
    with override_settings(WEBHOOK_URLS=["https://ci.invalid"]):
        webhooks.add(project=layer.project, url=settings.WEBHOOK_URLS[0], by=cast["owner"])

    own = Task.objects.get(id=scene.ids["tasks"]).document
    readings = {name: [span(0, 4, name)], "steady": [span(0, 4)]}
    add(
        layer,
        marked(own.text, **{name: [span(0, 4, name)]}) | {"id": own.external_id},
        *(marked(f"{word} is {name}", **readings) for word in ("Oslo", "Oslo", name, name)),
        marked(f"Oslo or {name}", **{name: [span(0, 4, unknown=True)], "steady": []}),
        {"text": f"in Oslo, {name}", "spans": [span(3, 7, name)], "split": "train"},
        {"text": f"in Oslo, {name}", "spans": [span(3, 7)], "split": "test", "id": name},
    )
    first, _, third, _, unsure = layer.conflicts.filter(task__document__text__endswith=name)
    for conflict in (first, third, unsure):
        answer = {"spans": [span(0, 4, unknown=conflict == unsure)], "reason": name}
        call(owner.put, f"/api/v1/conflicts/{conflict.id}/decision", answer)
    add(layer, *(f"Oslo waits for {name} {n}" for n in range(3)))
    for _ in range(2):
        work = call(annotator.post, "next", here)
        save = {"revision": 0, "spans": [span(0, 4, name)], "submit": True, "note": name}
        call(annotator.put, f"/api/v1/annotations/{work['id']}", save)
    skipper = api_for(newcomer)
    call(skipper.post, f"/api/v1/annotations/{call(skipper.post, 'next', here)['id']}/skip")

    call(owner.post, "exports", here | {"format": "jsonl"})
    call(owner.post, "releases", here | {"name": name, "format": "jsonl"})
    call(owner.post, "taggers", here | {"tagger": "frequent"})
    call(owner.post, "pretag", here)
    call(owner.post, "evaluations", here)
    layer.refresh_from_db()
    jobs.run_here(checks.restock.new(layer=layer))
