import os
import time
import zipfile

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from annotation.domain import records, walking
from annotation.domain.adjudicating import decisions
from annotation.domain.adjudicating.gold import refresh
from annotation.domain.annotating import annotations, queue
from annotation.domain.background import jobs, sweep
from annotation.domain.browsing.filters import Filters
from annotation.domain.exporting import exports
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.importing import imports, uploads
from annotation.domain.importing.request import ImportOptions
from annotation.domain.setup import guidelines, labels
from annotation.domain.setup.label_fields import LabelAttribute, LabelFields
from annotation.models import Annotation, Conflict, Segmentation, Task
from tagging.errors import InputError
from tagging.formats import FORMATS
from tagging.spans import Span
from tests.building import add, annotate, import_files, member, records_of
from tests.datasets import (
    POLICY,
    POLICY_BIO,
    export,
    finished,
    jsonl,
    layer_of,
    native,
    note,
    tagged,
    take,
)

pytestmark = pytest.mark.django_db

NESTED = note("Bank of Riga", (0, 12, "ORG"), (8, 12, "LOC"), id="bank")


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (note("Rene\u0301, Oslo", (0, 5, "PER")), "Rene\u0301/B-PER ,/O Oslo/O"),
        (note("ref4471x ok", (3, 7, "ID")), "ref/O 4471/B-ID x/O ok/O"),
        (note("see\n  Ada Berg now", (3, 15, "PER")), "see/O Ada/B-PER Berg/I-PER now/O"),
        (note('"Oslo", then', (1, 5, "LOC")), '"/O Oslo/B-LOC "/O ,/O then/O'),
        (note("我去北京了", (2, 4, "LOC")), "我/O 去/O 北/B-LOC 京/I-LOC 了/O"),
        (note("Oslo Riga", (0, 4, "LOC"), (5, 9, "LOC")), "Oslo/B-LOC Riga/B-LOC"),
        (note("Ada\nBerg\tleft", (0, 8, "PER")), "Ada/B-PER Berg/I-PER left/O"),
        (note("Port Vila", (0, 9, "HARBOUR")), "Port/B-HARBOUR Vila/I-HARBOUR"),
        (note("Łódź", (0, 4, "LOC-SUB")), "Łódź/B-LOC-SUB"),
    ],
)
def test_spans_become_tags(document, expected):
    take(jsonl(document))
    assert tagged(layer_of()) == expected


@pytest.mark.parametrize("format", [name for name in FORMATS if FORMATS[name].writes])
def test_every_format_gives_back_the_same_spans(format):
    label = "Job" if format == "brat" else "Job title"  # brat's labels cannot hold a space
    take(jsonl(POLICY, note("a nurse", (2, 7, label)), note("a b", (0, 1, "X"), (2, 3, "X"))))
    job = finished(exports.new_job(layer=layer_of(), options=ExportOptions(format)))
    assert (job.result["documents"], job.result["spans"]) == (3, 5)
    assert import_files("back", exports.file_of(job))["rejected"] == []
    found = records_of(layer_of("back"))
    assert sorted((r.text[s.start : s.end], s.label) for r in found for s in r.spans) == [
        ("18 June", "DATE"),
        ("ZX-47", "POLICY_ID"),
        ("a", "X"),
        ("b", "X"),
        ("nurse", label),
    ]


def test_overlaps_reject_their_document_alone_unless_the_longest_is_asked_for():
    take(jsonl(NESTED, note("quiet")))
    text, report = export(layer_of())
    (remark,) = report["rejected"]
    assert text == "quiet\tO\n\n"
    assert remark["id"] == "bank"
    assert "“Bank of Riga” (0–12, ORG) overlaps “Riga” (8–12, LOC)" in remark["reason"]
    assert tagged(layer_of(), overlaps="longest") == "Bank/B-ORG of/I-ORG Riga/I-ORG | quiet/O"


def test_unfinished_documents_are_counted_and_not_even_tokenized(layer):
    add(layer, "skipped", "untouched", note("all quiet"))
    annotations.skip(annotation=queue.next_annotation(layer=layer, user=member(layer, "ann")))
    text, report = export(layer)
    assert text == "all\tO\nquiet\tO\n\n"
    assert (report["unfinished"], report["waiting"]) == (2, {"": {"open": 2}})
    assert Segmentation.objects.count() == 1


def test_an_export_says_whose_work_it_holds(layer):
    add(layer, {"text": "Java rocks", "suggestions": [{"start": 5, "end": 10, "label": "PER"}]})
    for name, label in (("a", "LOC"), ("b", "ORG"), ("c", "ORG")):
        add(layer, note("Java rocks", (0, 4, label)), annotator=name)
    assert export(layer)[1]["waiting"] == {"": {"disputed": 1}}
    assert tagged(layer, source="annotator:a") == "Java/B-LOC rocks/O"
    assert tagged(layer, source="proposal") == "Java/B-ORG rocks/O"
    assert tagged(layer, source="suggestions") == "Java/O rocks/B-PER"
    assert export(layer, source="annotator:b")[1]["source"] == "annotator:b"
    assert native(layer, source="annotator:a")[0].keys() >= {"spans"}
    assert not native(layer, source="annotator:a")[0].keys() & {"annotations", "suggestions"}
    with pytest.raises(InputError, match="“nobody” has submitted nothing"):
        export(layer, source="annotator:nobody")


def test_gold_unknown_never_passes_for_o():
    unknown = {"start": 0, "end": 4, "label": None, "unknown": True}
    take(jsonl({"text": "Java rocks. It does.", "spans": [unknown]}))
    assert "must not pass for O" in export(layer_of())[1]["rejected"][0]["reason"]
    assert "Java/O" not in tagged(layer_of(), unknown="mask")
    assert tagged(layer_of(), unknown="drop-sentence") == "It/O does/O ./O"
    assert native(layer_of())[0]["spans"] == [unknown]


def test_work_from_before_a_label_is_listed_whatever_the_source(layer):
    add(layer, "Java rocks")
    annotate(layer, member(layer, "a"))
    labels.add_labels(layer=layer, names=["DRUG"])
    for source in ("annotator:a", "proposal"):
        assert "before DRUG" in export(layer, source=source)[1]["rejected"][0]["reason"]


def test_exports_follow_the_split_and_the_documents_screens_filters():
    take(
        jsonl(note("a", (0, 1, "X"), split="test"), note("b", split="test"), note("c", (0, 1, "X")))
    )
    assert tagged(layer_of(), split="test") == "a/B-X | b/O"
    assert tagged(layer_of(), filters=Filters(label="X")) == "a/B-X | c/B-X"
    assert tagged(layer_of(), split="test", filters=Filters(label="X")) == "a/B-X"


def test_subwords_take_the_first_tag_or_all(tmp_path):
    pieces = {"[UNK]": 0, "Zor": 1, "##vik": 2, "waits": 3}
    tokenizer = Tokenizer(models.WordPiece(pieces, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(path := str(tmp_path / "tokenizer.json"))
    take(jsonl(note("Zorvik waits", (0, 6, "LOC"))))
    for subwords, expected in (("first", b"[1,-100,0]"), ("propagate", b"[1,2,0]")):
        options = ExportOptions("huggingface", tokenizer=path, subwords=subwords)
        job = finished(exports.new_job(layer=layer_of(), options=options))
        assert expected in zipfile.ZipFile(exports.file_of(job)).read("data/train.jsonl")


@pytest.fixture
def lived_in(layer):
    """A layer with a task in every state."""
    a, b, judge = (member(layer, name) for name in ("a", "b", "judge"))
    date = {"start": 0, "end": 6, "label": "DATE", "value": "2026-06-18", "attributes": {"x": 1}}
    add(
        layer,
        *({"id": name, "text": "Java rocks"} for name in ("agreed", "decided", "disputed", "read")),
        {
            "id": "begun",
            "text": "Hi\r\n😀 Oslo",
            "group": "g",
            "time": "2026-06-18",
            "meta": {"z": 1, "a": 2},
        },
        {"id": "gold", "text": "Friday", "spans": [date], "split": "test"},
        note("Riga", (0, 4, "LOC"), id="reread"),
        {
            "id": "guessed",
            "text": "Bo",
            "suggestions": [{"start": 0, "end": 2, "label": "PER", "confidence": 0.5}],
        },
    )
    add(layer, {"id": "guessed", "text": "Bo."}, successors=True)
    Task.objects.filter(document__external_id__in=["read", "reread"]).update(review=True)
    java, unsure = Span(0, 4, "LOC", comment="why"), Span(0, 4, None, unknown=True)
    for spans in ([java], [java], [unsure], [Span(0, 4, "LOC", value_unknown=True)]):
        annotate(layer, a, *spans)
    annotate(layer, a, Span(6, 10, "LOC"), submit=False)
    for spans in ([java], [], [java], [Span(0, 4, "LOC", value_unknown=True)]):
        annotate(layer, b, *spans)
    annotations.skip(annotation=queue.next_annotation(layer=layer, user=b), reason="Not English")
    conflict = Conflict.objects.get(task__document__external_id="decided")
    decisions.decide(conflict=conflict, spans=[unsure], by=judge, reason="Cannot tell")
    Annotation.objects.filter(state="draft").update(returned="Look again", suggested=True)
    labels.add_labels(layer=layer, names=["ZONE", "DRUG"])
    refresh(layer, list(layer.tasks.values_list("id", flat=True)))
    return layer


def states(layer):
    columns = ("document__external_id", "state", "wanted", "submitted", "open_conflicts", "flagged")
    return list(layer.tasks.order_by("document_id").values_list(*columns))


def test_native_export_then_import_is_the_identity(lived_in):
    text, _ = export(lived_in, "jsonl")
    assert {state for _, state, *_ in states(lived_in)} == set(Task.State.values)
    for key in (
        "unasked",
        "decisions",
        "unreviewed",
        "predecessor",
        "skipped",
        "draft",
        "returned",
    ):
        assert f'"{key}"' in text
    report = take(text)
    assert (report["rejected"], report["adjusted"]) == ([], [])
    assert export(layer_of(), "jsonl")[0] == text
    assert states(layer_of()) == states(lived_in)


def test_a_native_export_adds_nothing_to_its_own_project(lived_in):
    text, written = export(lived_in, "jsonl")
    report = take(text, project="notes")
    assert (report["skipped"], report["rejected"]) == (written["documents"], [])
    assert export(lived_in, "jsonl")[0] == text


def test_gold_that_was_edited_in_a_native_file_is_taken_as_gold(lived_in):
    edited = native(lived_in)[0] | {"spans": []}
    take(jsonl(edited))
    assert native(layer_of())[0]["spans"] == []


def test_records_come_in_chunks_of_bounded_size(layer, monkeypatch):
    monkeypatch.setattr(walking, "CHUNK_CHARACTERS", 100)
    add(layer, "a" * 150, "b" * 60, "c" * 60, "d")
    found = records.chunks(layer, parts=records.Part.GOLD)
    assert [[record.text[0] for record in chunk.values()] for chunk in found] == [
        ["a"],
        ["b", "c"],
        ["d"],
    ]


def test_a_check_is_made_again_only_when_something_has_changed(layer):
    admin, options = member(layer, "admin"), ExportOptions()
    add(layer, note("a"))
    first = exports.check(layer=layer, options=options, by=admin)
    assert exports.check(layer=layer, options=options, by=admin) == first
    add(layer, note("b"))
    assert exports.check(layer=layer, options=options, by=admin).result == export(layer)[1]
    assert exports.checks(layer, admin).get().result["documents"] == 2


def test_old_exports_and_abandoned_uploads_are_removed(layer):
    admin = member(layer, "admin")
    old, new = (finished(exports.new_job(layer=layer, options=ExportOptions())) for _ in "ab")
    abandoned, waiting, fresh = (
        uploads.paths_of(uploads.keep([uploads.pasted("Oslo")], by=admin), admin)[0] for _ in "abc"
    )
    jobs.start(imports.new_job(project="notes", paths=[waiting], options=ImportOptions()))
    long_ago = time.time() - 8 * 86400
    for file in (exports.file_of(old), abandoned, waiting):
        os.utime(file.parent, (long_ago, long_ago))
    sweep.sweep()
    assert (exports.file_of(old), exports.file_of(new).exists()) == (None, True)
    assert [each.exists() for each in (abandoned, waiting, fresh)] == [False, True, True]


def test_a_retired_label_is_in_no_dataset_but_stays_in_the_native_format():
    take(jsonl(note("Ada in Oslo", (0, 3, "PER"), (7, 11, "LOC"))))
    labels.retire(label=layer_of().label_set.by_name["LOC"])
    assert tagged(layer_of()) == "Ada/B-PER in/O Oslo/O"
    assert export(layer_of())[1]["lost"] == {"spans of retired labels": 1}
    assert [span["label"] for span in native(layer_of())[0]["spans"]] == ["PER", "LOC"]
    labels.restore(label=layer_of().label_set.by_name["LOC"])
    assert tagged(layer_of()) == "Ada/B-PER in/O Oslo/B-LOC"


def test_native_jsonl_carries_what_is_said_of_labels_and_never_overwrites_it(layer):
    add(layer, POLICY, note("in Oslo", (3, 7, "LOC")))
    by_name = layer.label_set.by_name
    negated = LabelAttribute("negated", choices=["no", "yes"], default="no")
    said = LabelFields(description="A day.", key="d", value_kind="date", attributes=[negated])
    labels.change(label=by_name["DATE"], fields=said)
    labels.retire(label=by_name["LOC"])
    guidelines.write(layer=layer, text="Leave out *Dr.*")
    first, report = export(layer, "jsonl")
    assert (report["lost"], take(first)["adjusted"]) == ({}, [])
    copy = layer_of()
    date = copy.label_set.by_name["DATE"]
    assert (date.description, date.key, date.attributes[0]["default"]) == ("A day.", "d", "no")
    assert [label.name for label in copy.label_set.active] == ["PER", "ORG", "POLICY_ID", "DATE"]
    assert (export(copy, "jsonl")[0], tagged(copy)) == (first, tagged(layer))
    assert take(first)["adjusted"] == []

    labels.change(label=date, fields=LabelFields(description="Any time."))
    (remark,) = take(first)["adjusted"]
    assert remark["reason"].endswith("keeps its own, which differs in DATE.")
    assert layer_of().label_set.by_name["DATE"].description == "Any time."


def test_a_label_scheme_that_cannot_be_taken_is_reported_and_costs_no_document(db):
    for at, bad in enumerate([{"name": "DATE", "key": "s"}, {"name": 7}, {}]):
        report = take(jsonl(POLICY | {"label_scheme": {"labels": [bad]}}), project=f"p{at}")
        assert (report["spans"], len(report["adjusted"])) == (2, 1)
        assert export(layer_of(f"p{at}"))[0] == POLICY_BIO
