import pytest

from annotation.domain.annotating import queue
from annotation.domain.setup import label_fields, labels
from annotation.models import Conflict, GoldSpan, Role, Task
from tagging.spans import Span
from tests.building import add, annotate, api_for, make_layer, member, records_of

LABELS = "/api/v1/projects/notes/layers/entities/labels"
OSLO = Span(3, 7, "LOC")


@pytest.fixture
def admin(layer):
    return api_for(member(layer, "root", Role.ADMIN))


def url(layer, name, more=""):
    return f"/api/v1/labels/{layer.labels.get(name=name).id}{more}"


def merge(admin, layer, name, into):
    answer = admin.post(url(layer, name, "/merge"), {"into": layer.labels.get(name=into).id})
    layer.refresh_from_db()
    layer.forget_labels()
    return answer


def test_hundreds_are_added_at_once_and_no_command_becomes_a_key(layer, admin):
    new = [{"name": f"L{number:03}"} for number in range(300)]
    made = admin.post(LABELS, {"labels": [*new, {"name": "LOC"}]}).json()
    assert [label["name"] for label in made] == [each["name"] for each in new]
    keys = [label["key"] for label in admin.get(LABELS).json() if label["key"]]
    assert len(keys) == len(set(keys)) == 29
    assert set(keys).isdisjoint("abcesuv")


@pytest.mark.parametrize(
    ("key", "status", "reason"),
    [
        ("S", 400, "already means “skip”"),
        ("/", 400, "not free"),
        ("12", 400, "not free"),
        ("1", 409, "belongs to PER"),
    ],
)
def test_a_key_that_means_something_else_is_refused(layer, admin, key, status, reason):
    answer = admin.patch(url(layer, "LOC"), {"key": key})
    assert answer.status_code == status
    assert reason in answer.json()["detail"]


@pytest.mark.parametrize("name", label_fields.presets())
def test_every_preset_makes_a_described_layer(layer, admin, name):
    made = admin.post("/api/v1/projects/notes/layers", {"name": "more", "preset": name})
    assert made.status_code == 201
    labels = admin.get("/api/v1/projects/notes/layers/more/labels").json()
    assert (
        len(labels) == {"conll": 4, "ontonotes": 18, "clinical": 10, "upos": 17, "penn": 45}[name]
    )
    assert all(label["description"] and label["examples"] for label in labels)
    assert name == "penn" or all(label["key"] for label in labels)


def test_imported_parts_of_speech_get_their_usual_keys(db):
    layer = make_layer(name="pos", names=())
    layer.kind = "tokens"
    layer.save()
    spans = [{"start": 0, "end": 2, "label": "VERB"}, {"start": 3, "end": 5, "label": "ADP"}]
    add(layer, {"text": "go on", "spans": spans, "token_tags": True})
    assert dict(layer.labels.values_list("name", "key")) == {"VERB": "v", "ADP": "a"}


def test_typed_names_are_read_as_people_write_them():
    typed = label_fields.typed(" PER, Job title ,\r\n\nDATE: a day, or a month\nx:y\tfrom a sheet")
    assert [(each.name, each.description) for each in typed] == [
        ("PER", ""),
        ("Job title", ""),
        ("DATE", "a day, or a month"),
        ("x:y", "from a sheet"),
    ]


def test_a_renamed_label_keeps_its_key_its_spans_and_open_pages(layer, admin):
    add(layer, "in Oslo")
    annotate(layer, member(layer, "a"), OSLO)
    late = api_for(member(layer, "b"))
    task = late.post("/api/v1/projects/notes/next").json()
    assert admin.patch(url(layer, "LOC"), {"name": "PLACE", "key": "2"}).json()["key"] == "2"
    work = {"revision": 0, "spans": [{"start": 3, "end": 7, "label": "LOC"}], "submit": True}
    assert late.put(f"/api/v1/annotations/{task['id']}", work).status_code == 200
    assert records_of(layer)[0].spans == [Span(3, 7, "PLACE")]
    assert admin.patch(url(layer, "PER"), {"name": "PLACE"}).status_code == 409
    assert len(admin.post(LABELS, {"labels": [{"name": "LOC"}]}).json()) == 1
    assert records_of(layer)[0].spans == [Span(3, 7, "PLACE")]


def test_a_retired_label_keeps_its_spans_and_can_be_restored(layer, admin):
    add(layer, "in Oslo", "in Riga")
    for name in "ab":
        annotate(layer, member(layer, name), OSLO)
    assert admin.delete(url(layer, "LOC")).json()["uses"] == {"gold_spans": 1, "annotations": 2}
    assert records_of(layer)[0].spans == [OSLO]
    layer.refresh_from_db()
    for name in "ab":
        annotate(layer, member(layer, name))
    restored = admin.post(url(layer, "LOC", "/restore")).json()
    assert (restored["label"]["retired"], restored["silent_documents"]) == (False, 1)
    assert [record.unasked for record in records_of(layer)] == [(), ("LOC",)]


def test_a_merge_closes_the_conflicts_between_the_two(layer, admin):
    add(layer, "in Oslo", {"text": "in Riga", "spans": [{"start": 3, "end": 7, "label": "ORG"}]})
    annotate(layer, member(layer, "a"), OSLO)
    annotate(layer, member(layer, "b"), Span(3, 7, "ORG"))
    assert Conflict.objects.filter(open=True).count() == 1
    assert merge(admin, layer, "ORG", "LOC").json()["result"] == {"documents": 2, "doubles": 0}
    assert not Conflict.objects.filter(open=True).exists()
    assert list(GoldSpan.objects.values_list("label__name", flat=True)) == ["LOC", "LOC"]
    assert [(r.spans, r.unasked) for r in records_of(layer)] == [([OSLO], ())] * 2
    assert merge(admin, layer, "ORG", "PER").status_code == 404


def test_a_merge_leaves_one_span_where_a_range_had_both_labels(db):
    layer = make_layer(annotators=1, overlap=True)
    admin = api_for(member(layer, "root", Role.ADMIN))
    add(layer, "in Oslo")
    user = member(layer, "a")
    annotate(layer, user, Span(3, 7, "LOC", value="city"), Span(3, 7, "ORG", value="council"))
    assert merge(admin, layer, "ORG", "LOC").json()["result"]["doubles"] == 1
    (record,) = records_of(layer)
    assert record.spans == [Span(3, 7, "LOC", value="city")]
    assert record.annotations[0].spans[0].comment == "Also had the value council."
    assert Task.objects.get().state == "done"
    assert queue.waiting_for(layer, user) == 0


def test_a_merge_joins_choices_and_refuses_values_of_two_kinds(layer, admin):
    for name, choices in [("LOC", ["city"]), ("ORG", ["firm"])]:
        admin.patch(url(layer, name), {"value_kind": "choice", "choices": choices})
    admin.patch(url(layer, "PER"), {"value_kind": "date"})
    assert "cannot be merged" in merge(admin, layer, "PER", "LOC").json()["detail"]
    merge(admin, layer, "ORG", "LOC")
    assert layer.labels.get(name="LOC").choices == ["city", "firm"]


def test_values_in_use_hold_a_label_to_their_meaning(layer, admin):
    negated = {"name": "negated", "choices": ["no", "yes"], "default": "no"}
    fields = {"value_kind": "choice", "choices": ["city", "town"], "attributes": [negated]}
    assert admin.patch(url(layer, "LOC"), fields).status_code == 200
    add(layer, {"id": "d1", "text": "in Oslo"})
    annotate(layer, member(layer, "a"), Span(3, 7, "LOC", value="city"))
    for change, reason in [
        ({"choices": ["town"]}, "“d1” does not fit"),
        ({"value_kind": "number"}, "not a number"),
        ({"attributes": [negated | {"default": "yes"}]}, "must stay “no”"),
        ({"attributes": [negated | {"default": "maybe"}]}, "not one of the choices"),
    ]:
        assert reason in admin.patch(url(layer, "LOC"), change).json()["detail"]
    assert admin.patch(url(layer, "LOC"), {"choices": ["city"]}).status_code == 200


def test_the_key_of_a_merged_or_retired_label_is_not_handed_out_again(layer, admin):
    merge = {"into": layer.labels.get(name="PER").id}
    assert admin.post(url(layer, "LOC", "/merge"), merge).status_code == 202
    admin.delete(url(layer, "ORG"))
    labels.add_labels(layer=layer, names=["DATE"])
    admin.post(url(layer, "ORG", "/restore"))
    keys = dict(layer.labels.exclude(key="").values_list("name", "key"))
    assert keys == {"PER": "1", "ORG": "3", "DATE": "4"}
    assert admin.patch(url(layer, "DATE"), {"key": "2"}).json()["key"] == "2"
