"""Projects, layers, rules and guidelines."""

import pytest

from annotation.domain.background import jobs
from annotation.domain.identity import people
from annotation.domain.setup import guidelines
from annotation.models import Role
from tagging.spans import Span
from tests.building import add, annotate, api_for, member, run_jobs

LAYERS = "/api/v1/projects/notes/layers"
LAYER = f"{LAYERS}/entities"


@pytest.fixture
def admin(layer):
    return api_for(member(layer, "root", Role.ADMIN))


def test_a_project_is_made_with_its_layer_or_not_at_all(admin):
    owner = api_for(people.add_user(name="owner", admin=True))
    assert admin.post("/api/v1/projects", {"name": "Claims"}).status_code == 403
    bad = {"name": "Claims", "layer": {"labels": [{"name": " "}]}}
    assert owner.post("/api/v1/projects", bad).status_code == 400
    made = owner.post("/api/v1/projects", {"name": "Claims", "layer": {"preset": "upos"}})
    assert (made.json()["slug"], made.json()["layers"]) == ("claims", ["pos"])
    assert [each["slug"] for each in admin.get("/api/v1/projects").json()["results"]] == ["notes"]


def test_a_renamed_project_answers_to_both_names(layer, admin):
    changed = admin.patch("/api/v1/projects/notes", {"name": "Ward notes", "day_first": True})
    assert (changed.json()["slug"], changed.json()["day_first"]) == ("notes", True)
    assert admin.get("/api/v1/projects/Ward notes").json()["slug"] == "notes"


def test_a_new_layer_takes_the_documents_and_later_ones_when_asked(layer, admin, monkeypatch):
    add(layer, "one", "two")
    monkeypatch.setattr(jobs, "FEW", 1)
    assert (
        admin.post(LAYERS, {"preset": "upos", "annotators": 2}).json()["job"]["state"] == "queued"
    )
    run_jobs()
    pos = layer.project.layers.get(name="pos", kind="tokens")
    assert list(pos.tasks.values_list("places", flat=True)) == [2, 2]
    add(layer, "three")
    admin.post(f"{LAYERS}/pos/tasks")
    run_jobs()
    assert pos.tasks.count() == 3
    assert admin.post(LAYERS, {"preset": "upos"}).status_code == 409
    assert admin.patch(f"{LAYERS}/pos", {"overlap": True}).status_code == 400


@pytest.mark.parametrize(
    ("rule", "spans", "reason"),
    [
        ({"overlap": False}, [Span(0, 9, "ORG"), Span(5, 9, "LOC")], "overlaps"),
        ({"merge_adjacent": True}, [Span(0, 4, "LOC"), Span(5, 9, "LOC")], "is next to"),
        ({"edge_punctuation": False}, [Span(5, 10, "LOC")], "punctuation"),
        ({"snap": True}, [Span(0, 2, "LOC")], "inside a token"),
    ],
)
def test_a_stricter_rule_waits_until_all_work_keeps_it(layer, admin, rule, spans, reason):
    admin.patch(LAYER, {"overlap": True})
    add(layer, {"id": "d1", "text": "Oslo Riga!"})
    user = member(layer, "a")
    annotate(layer, user, *spans, submit=False)
    before = admin.get(LAYER).json()
    refusal = admin.patch(LAYER, rule).json()["detail"]
    assert "1 document breaks" in refusal
    assert "In “d1”, a's" in refusal
    assert reason in refusal
    assert admin.get(LAYER).json() == before
    annotate(layer, user, Span(0, 4, "LOC"))
    assert rule.items() <= admin.patch(LAYER, rule).json().items()


def test_guidelines_say_what_changed_since_a_person_last_worked(layer, admin):
    first = admin.put(f"{LAYER}/guidelines", {"text": "Mark names.\n\nKeep titles."}).json()
    add(layer, "one", "two")
    user = member(layer, "a")
    assert guidelines.changes_for(layer, user) is None
    annotate(layer, user)
    edit = {"text": "Mark names.\r\n\r\nLeave titles out.", "based_on": first["version"]}
    admin.put(f"{LAYER}/guidelines", edit)
    admin.post(f"{LAYER}/labels", {"labels": [{"name": "DRUG"}]})
    admin.patch(LAYER, {"overlap": True})
    assert api_for(user).get(f"{LAYER}/guidelines").json()["changes"] == {
        "since": first["version"],
        "notes": ["The guidelines were edited.", "New label: DRUG.", "Spans may overlap and nest."],
        "added": ["Leave titles out."],
        "removed": ["Keep titles."],
    }
    assert admin.put(f"{LAYER}/guidelines", edit | {"text": "Stale."}).status_code == 409
    assert (
        admin.get(f"{LAYER}/guidelines?version={first['version']}").json()["text"] == first["text"]
    )
    layer.refresh_from_db()
    annotate(layer, user)
    assert guidelines.changes_for(layer, user) is None


def test_guidelines_hold_no_markup_script_or_image_of_their_writer():
    html = guidelines.render("# Hi\n<script>x</script> ![a](a.png) [b](javascript:x) **c**")
    assert html == (
        '<h3>Hi</h3>\n<p>&lt;script&gt;x&lt;/script&gt; !<a href="a.png">a</a> '
        "[b](javascript:x) <strong>c</strong></p>\n"
    )
