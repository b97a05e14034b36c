import re

import pytest

from annotation.domain.annotating import queue
from annotation.domain.identity import people
from annotation.domain.setup import guidelines
from annotation.models import Layer, Role
from annotation.views.settings import layer_urlpatterns
from tagging.spans import Span
from tests.building import PASSWORD, add, annotate, member

HERE = "/p/notes/entities/"
SETTINGS = f"{HERE}settings/"


@pytest.fixture
def admin(layer, client):
    client.force_login(member(layer, "root", Role.ADMIN))
    return client


def steps(client, user):
    client.force_login(user)
    cards = client.get("/").context["cards"]
    return [(row["step"].title, row["step"].count) for *_, rows in cards for _, row in rows]


def test_people_lists_the_annotators_from_files_who_have_no_login(layer, admin):
    works = [{"annotator": name, "spans": []} for name in ("root", "filed")]
    add(layer, {"text": "Oslo", "annotations": works})
    assert admin.get(f"{SETTINGS}people/").context["imported"] == ["filed"]


def test_home_gives_each_person_their_next_step(layer, client):
    root, a, b = member(layer, "root", Role.ADMIN), member(layer, "a"), member(layer, "b")
    assert (steps(client, root), steps(client, a)) == ([("Import documents", 0)], [("Open", 0)])
    add(layer, "in Oslo")
    assert steps(client, a) == [("Annotate", 1)]
    annotate(layer, a, Span(3, 7, "LOC"))
    annotate(layer, b, Span(3, 7, "LOC"))
    assert (steps(client, root), steps(client, a)) == ([("Export", 0)], [("Open", 0)])
    assert client.get("/p/notes/", follow=True).request["PATH_INFO"] == f"{HERE}annotate/"
    assert steps(client, people.add_user(name="outsider")) == []
    assert client.get("/p/notes/").status_code == 404
    assert client.get("/new/").status_code == 403


def test_settings_are_for_admins_only(layer, client):
    client.force_login(member(layer, "judge", Role.ADJUDICATOR))
    for pattern in layer_urlpatterns:
        path = str(pattern.pattern).replace("<int:id>", "1").replace("<slug:verb>", "retire")
        assert {client.get(HERE + path).status_code, client.post(HERE + path).status_code} == {403}


def test_home_fetches_the_next_steps_of_its_later_layers(layer, admin, monkeypatch):
    add(layer, "one", "two")
    assert "Annotate 2" in admin.get("/").text
    monkeypatch.setattr("annotation.views.home.AT_ONCE", 0)
    (row,) = re.findall('"layer-row" hx-get="(.*?)"', admin.get("/").text)
    assert "Annotate 2" in admin.get(row, headers={"HX-Request": "true"}).text


def test_a_refused_form_names_the_cause_and_keeps_what_was_typed(layer, admin):
    path = f"{SETTINGS}labels/{layer.labels.get(name='LOC').id}/"
    form = {"name": "<b>Place", "key": "s", "color": 1, "attribute0-kind": "choice"}
    page = admin.post(path, form).content.decode()
    assert "already means “skip”" in page
    assert 'value="&lt;b&gt;Place"' in page
    negated = {"attribute0-name": "negated", "attribute0-choices": "no\r\nyes"}
    admin.post(path, form | negated | {"key": "P", "attribute0-default": "No"})
    label = layer.labels.get(name="<b>Place", key="p")
    assert label.attributes == [
        {"name": "negated", "kind": "choice", "choices": ["no", "yes"], "default": "no"}
    ]
    assert "<b>Place" not in admin.get(SETTINGS).content.decode()


def test_guidelines_changed_meanwhile_are_shown_before_they_are_replaced(layer, admin):
    guidelines.write(layer=layer, text="Their rule.")
    page = admin.post(f"{SETTINGS}guidelines/", {"text": "Mine.", "based_on": 0})
    assert "<ins>Their rule.</ins>" in page.content.decode()
    assert guidelines.text_of(layer) == "Their rule."
    form = page.context["form"]
    admin.post(f"{SETTINGS}guidelines/", {name: form[name].value() for name in form.fields})
    assert guidelines.text_of(layer) == "Mine."


def test_rules_and_the_project_are_saved_from_their_tabs(layer, admin):
    moved = admin.post(f"{SETTINGS}layer/", {"name": "names", "snap": "on", "blind_share": "12.5"})
    assert moved.url == "/p/notes/names/settings/layer/"
    admin.post("/p/notes/names/settings/project/", {"name": "Notes", "day_first": "False"})
    saved = Layer.objects.get()
    assert (saved.snap, saved.edge_punctuation, saved.blind_share) == (True, False, 0.125)
    assert (saved.project.name, saved.project.day_first) == ("Notes", False)


def test_the_buttons_for_a_later_label_reach_the_older_work(layer, admin):
    add(layer, "in Oslo")
    team = [member(layer, name) for name in "ab"]
    for user in team:
        annotate(layer, user)
    admin.post(SETTINGS, {"labels": "DRUG"})
    label = layer.labels.get(name="DRUG")
    page = admin.post(f"{SETTINGS}labels/silent/", {"label": label.id, "recheck": ""}, follow=True)
    assert "1 document went back to the annotators." in page.content.decode()
    assert "1 waits for a recheck" in admin.get(f"{SETTINGS}labels/silent/").content.decode()
    assert [queue.waiting_for(layer, user) for user in team] == [1, 1]


def test_a_batch_a_layer_and_a_person_are_added_from_their_forms(layer, admin):
    add(layer, "one", "two", "three")
    people.add_user(name="new", password=PASSWORD)
    admin.post(f"{SETTINGS}people/", {"name": "new", "role": "annotator"})
    shares = {"doubled_share": 0, "review_share": 50, "priority": 2, "order": "random"}
    form = {"name": "Trial", "take": 2, "annotators": 1, "people": ["new"], **shares}
    admin.post(f"{SETTINGS}workflow/new/", form)
    batch = layer.batches.get(name="Trial", review_share=0.5, people__username="new")
    assert batch.tasks.count() == 2
    admin.post(f"{SETTINGS}workflow/{batch.id}/pause/")
    assert admin.get(f"{SETTINGS}workflow/{batch.id}/").context["form"]["paused"].value()
    admin.post(f"{SETTINGS}people/{people.find('new').id}/", {"remove": ""})
    assert (
        "new (not in the project)" in admin.get(f"{SETTINGS}workflow/{batch.id}/").content.decode()
    )
    plan = {"name": "pos", "preset": "upos", "annotators": 1}
    page = admin.post(f"{SETTINGS}layer/new/", plan, follow=True)
    assert (len(page.context["labels"]), page.context["layer"].tasks.count()) == (17, 3)
