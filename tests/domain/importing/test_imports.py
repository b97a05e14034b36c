import json
import threading

import pytest
from django.db import connection

from annotation.domain.annotating import queue
from annotation.domain.background import jobs
from annotation.domain.importing import imports, run
from annotation.domain.importing.request import ImportOptions
from annotation.domain.setup import projects
from annotation.models import Document, Label, Project, User
from tagging.spans import Span
from tests.building import add, annotate, import_files, make_layer, member, records_of, run_jobs
from tests.datasets import export, jsonl, layer_of, native, note, take

pytestmark = pytest.mark.django_db


def quoted(layer):
    return [
        (record.text, [(record.text[s.start : s.end], s.start, s.label) for s in record.spans])
        for record in records_of(layer)
    ]


def lines(report, what):
    return [remark["line"] for remark in report[what]]


def by(name, *spans):
    return {"annotator": name, "spans": note("", *spans)["spans"]}


@pytest.mark.parametrize(
    "document",
    [
        note("Hi\r\nOslo\nRiga", (4, 8, "LOC"), (9, 13, "LOC")),
        note("  Oslo waits ", (2, 6, "LOC")),
        note("Port   Vila\tis far", (0, 11, "LOC")),
        note("Rene\u0301. Oslo", (0, 5, "PER"), (7, 11, "LOC")),
        note("\U0001f469\u200d\U0001f4bb Łódź 東京\u2028", (4, 8, "LOC")),
        note("in Oslo", (3, 7, "LOC")),
    ],
)
def test_text_and_spans_come_out_as_they_went_in(document):
    report = take(jsonl(document))
    assert (report["documents"], report["adjusted"], report["rejected"]) == (1, [], [])
    (out,) = native(layer_of())
    assert (out["text"], out["spans"]) == (document["text"], document["spans"])


def test_whitespace_at_a_spans_edge_is_trimmed_and_reported():
    documents = [note("to\xa0Oslo\xa0", (2, 8, "LOC")), note("see\n  Ada Berg now", (3, 15, "PER"))]
    assert lines(take(jsonl(*documents)), "adjusted") == [1, 2]
    assert [spans for _, spans in quoted(layer_of())] == [
        [("Oslo", 3, "LOC")],
        [("Ada Berg", 6, "PER")],
    ]


def test_bad_lines_are_listed_and_the_rest_go_in():
    good = note("in Oslo", (3, 7, "LOC"))
    bad = jsonl(
        note("abc", (2, 2, "X")), note("in Oslo", (3, 9, "LOC")), {"text": "a", "wanted": 0}
    )
    report = take(jsonl(good) + '{"text": "cut\n' + bad + jsonl(good))
    assert lines(report, "rejected") == [2, 3, 4, 5]
    assert {remark["file"] for remark in report["rejected"]} == {"data.jsonl"}
    assert quoted(layer_of()) == [("in Oslo", [("Oslo", 3, "LOC")])] * 2
    assert [label.name for label in Label.objects.all()] == ["LOC"]


def test_a_repeated_span_is_kept_once():
    report = take('{"text": "Oslo", "label": [[0, 4, "LOC"], [0, 4, "LOC"]]}')
    assert (report["spans"], report["rejected"]) == (1, [])
    assert "repeated" in report["adjusted"][0]["reason"]


OSLO = ("Oslo", [("Oslo", 0, "LOC")])
ADA = ("Ada Berg Bo", [("Ada Berg", 0, "PER"), ("Bo", 9, "PER")])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Oslo B-LOC\n", [OSLO]),
        ("\ufeffOslo\tB-LOC\r\n", [OSLO]),
        ("Oslo PRP$ B-NP B-LOC\n", [OSLO]),
        ("-DOCSTART- -X- -X- O\n\nOslo NNP B-NP B-LOC\n\n" * 2, [OSLO, OSLO]),
        ("#Oslo\tB-LOC\n#\tO\n1\tO\n", [("#Oslo # 1", [("#Oslo", 0, "LOC")])]),
        ("Ada I-PER\nBerg I-PER\nBo B-PER\n", [ADA]),
        ("Ada B-PER\nBerg L-PER\nBo U-PER\n", [ADA]),
        ("Oslo\tB-LOC-SUB\n", [("Oslo", [("Oslo", 0, "LOC-SUB")])]),
    ],
)
def test_conll_dialects(content, expected):
    take(content, "data.conll")
    assert quoted(layer_of(name="entities")) == expected


def test_token_tags_get_a_layer_of_their_own_and_a_gap_is_no_label():
    take("1\tGo\t_\tVERB\t_\t_\t_\t_\t_\t_\n2\ton\t_\t_\t_\t_\t_\t_\t_\t_\n", "data.conllu")
    layer = layer_of(name="pos")
    assert layer.token_tags
    assert quoted(layer) == [("Go on", [("Go", 0, "VERB")])]


def test_repeated_sentences_are_all_kept_and_a_second_run_adds_nothing():
    content = "Oslo\tB-LOC\n\n" * 1001
    assert take(content.strip(), "a.conll")["documents"] == 1001
    again = take(content + "\n" * 4, "b.conll")
    assert (again["documents"], again["spans"], again["skipped"]) == (0, 0, 1001)
    assert take("Oslo\tB-LOC\n", "c.conll", split="test")["documents"] == 1


def test_a_record_that_one_import_holds_twice_is_named():
    report = take(jsonl(*[note("Oslo", id="d1")] * 2))
    assert (report["documents"], report["skipped"], lines(report, "adjusted")) == (1, 1, [2])


def test_two_files_sent_together_both_go_in(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.jsonl").write_text(
            jsonl(*({"text": f"{name} {n}"} for n in range(700)))
        )
    assert import_files("new", *sorted(tmp_path.iterdir()))["documents"] == 1400
    assert Document.objects.count() == 1400


def test_a_file_in_another_encoding_is_told_so():
    (refusal,) = take(b"Malm\xf6\tB-LOC\n", "a.conll")["rejected"]
    assert (refusal["line"], "not UTF-8" in refusal["reason"]) == (1, True)
    assert "UTF-16" in take("Oslo O".encode("utf-16"), "a.conll")["rejected"][0]["reason"]
    assert not Project.objects.exists()
    take(b"Malm\xf6\tB-LOC\n", "a.conll", encoding="latin-1")
    assert Document.objects.get().text == "Malmö"


def test_importing_again_leaves_peoples_work_alone(layer):
    add(layer, {"id": "d1", "text": "Oslo"})
    annotate(layer, member(layer, "ann"), Span(0, 4, "LOC"))
    before = records_of(layer)
    assert add(layer, {"id": "d1", "text": "Oslo"})["skipped"] == 1
    assert records_of(layer) == before


def test_a_known_document_takes_a_new_annotator_layer_or_gold_but_no_other_gold():
    plain = {"id": "d1", "text": "Java rocks"}
    take(jsonl(plain | {"annotations": [by("a", (0, 4, "LOC"))]}))
    assert not User.objects.get(username="a").has_usable_password()
    take(jsonl(note(**plain)), annotator="b")
    assert layer_of().tasks.get().state == "disputed"
    assert take(jsonl(note("Java rocks", (0, 4, "MISC"), id="d1")))["documents"] == 1
    (refusal,) = take(jsonl(note("Java rocks", (0, 4, "ORG"), id="d1")))["rejected"]
    assert "“d1” already has other gold" in refusal["reason"]
    assert quoted(layer_of()) == [("Java rocks", [("Java", 0, "MISC")])]
    take(jsonl(note("Java rocks", (5, 10, "VERB"), id="d1")), layer="verbs")
    assert Document.objects.get().tasks.count() == 2


def test_gold_that_outranks_a_finished_annotation_is_reported():
    take(jsonl(note("Java", (0, 4, "LOC"))), annotator="a")
    (remark,) = take(jsonl(note("Java", (0, 4, "MISC"))))["adjusted"]
    assert "outranks" in remark["reason"]


def test_each_annotators_row_of_one_document_keeps_its_metadata():
    rows = [
        {"id": "d1", "text": "Java", "annotations": [by(name)], "meta": {"from": "x", "link": name}}
        for name in "abc"
    ]
    assert take(jsonl(*rows))["documents"] == 1
    meta = json.loads(Document.objects.get().meta)
    assert meta == {"from": "x", "link": "a", "link (b)": "b", "link (c)": "c"}


@pytest.mark.parametrize(
    ("use", "expected"),
    [("gold", {"spans"}), ("suggestions", {"suggestions"}), ("text", set())],
)
def test_spans_are_put_to_the_use_that_was_asked(use, expected):
    take(jsonl({"text": "Java", "annotations": [by("a", (0, 4, "LOC"))]}), use=use)
    assert native(layer_of())[0].keys() & {"spans", "suggestions", "annotations"} == expected


def test_only_the_import_that_brings_a_layers_labels_decides_on_overlaps():
    nested = note("Bank of Riga", (0, 12, "ORG"), (8, 12, "LOC"))
    apart = {
        "text": "Bank of Riga",
        "annotations": [by("a", (0, 12, "ORG")), by("b", (8, 12, "LOC"))],
    }
    take(jsonl(apart), project="flat")
    assert not layer_of("flat").overlap
    assert "overlaps" in take(jsonl(nested | {"id": "x"}), project="flat")["rejected"][0]["reason"]
    take(jsonl(nested))
    assert layer_of().overlap
    make_layer("blank", names=())
    assert not take(jsonl(nested), project="blank")["rejected"]


def test_a_changed_text_is_rejected_by_name_unless_it_is_meant_as_a_successor():
    take(jsonl({"id": "d1", "text": "Olso", "group": "claim", "split": "test"}))
    corrected = jsonl({"id": "d1", "text": "Oslo"})
    assert "“d1” is known with another text" in take(corrected)["rejected"][0]["reason"]
    assert take(corrected, successors=True)["documents"] == 1
    assert take(corrected, successors=True)["skipped"] == 1
    first, second = Document.objects.order_by("id")
    assert (first.text, second.text, second.predecessor) == ("Olso", "Oslo", first)
    assert (second.group, second.split) == ("claim", "test")


def test_a_dry_run_counts_as_the_real_one_does_and_stores_nothing(monkeypatch):
    monkeypatch.setattr(run, "BATCH_RECORDS", 2)
    rows = [
        {"id": n % 3, "text": "Java", "annotations": [by(f"a{n}", (0, 4, "X"))]} for n in range(7)
    ]
    rehearsed = take(jsonl(*rows), dry_run=True)
    assert not (Project.objects.exists() or User.objects.exists())
    assert rehearsed == take(jsonl(*rows)) | {"dry_run": True}
    assert (rehearsed["documents"], rehearsed["spans"]) == (3, 7)


def test_dates_follow_the_option_or_else_the_project():
    row = {"text": "x", "time": "03/04/2026"}
    assert take(jsonl(row))["rejected"]
    take(jsonl(row | {"id": "a"}), day_first=True)
    Project.objects.update(day_first=False)
    take(jsonl(row | {"id": "b"}))
    assert [each.time for each in Document.objects.order_by("id")] == ["2026-04-03", "2026-03-04"]


def test_a_claims_notes_are_served_in_time_order(layer):
    days = [("a", 9), ("b", 5), ("a", 2), ("b", 1), ("a", 4)]
    add(layer, *({"text": f"{g}{d}", "group": g, "time": f"2026-06-0{d}"} for g, d in days))
    run_jobs(routines=True)
    ann = member(layer, "ann")
    served = [annotate(layer, ann).task.document.text for _ in days]
    assert served == ["a2", "a4", "a9", "b1", "b5"]
    assert queue.next_annotation(layer=layer, user=ann) is None


def test_an_interrupted_import_keeps_its_batches_and_a_rerun_completes_it(tmp_path):
    path = tmp_path / "données.jsonl"
    nested = note("Bank of Riga", (0, 12, "ORG"), (8, 12, "LOC"))
    path.write_text(jsonl(*(note(f"row {n}") for n in range(900)), nested))

    def interrupt(fraction):
        if Document.objects.exists():
            raise KeyboardInterrupt

    job = imports.new_job(project="new", paths=[path], options=ImportOptions())
    with pytest.raises(KeyboardInterrupt):
        jobs.run_here(job, interrupt)
    assert (job.state, job.params["got"]["documents"]) == ("cancelled", 500)
    report = import_files("new", path)
    assert (report["skipped"], report["documents"], report["rejected"]) == (500, 401, [])


@pytest.mark.django_db(transaction=True)
def test_two_imports_at_once_store_each_document_once(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(jsonl(*(note(f"row {n}", (0, 3, f"L{n // 300}")) for n in range(1200))))
    reports, together = [], threading.Barrier(2)

    def work():
        together.wait()
        reports.append(import_files("new", path))
        connection.close()

    threads = [threading.Thread(target=work) for _ in range(2)]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert [report["rejected"] for report in reports] == [[], []]
    assert sum(report["documents"] for report in reports) == 1200
    assert projects.find("new").documents.count() == export(layer_of())[1]["spans"] == 1200


def test_spans_that_name_their_annotator_are_not_gold():
    java = {"start": 0, "end": 4, "label": "LOC"}
    by_span = {"id": "a", "text": "Java", "spans": [java | {"annotator": name} for name in "AB"]}
    by_record = {"id": "a", "text": "Java", "annotator": "C", "spans": []}
    assert take(jsonl(by_span, by_record))["rejected"] == []
    (found,) = native(layer_of())
    assert "spans" not in found
    work = {each["annotator"]: each["spans"] for each in found["annotations"]}
    assert work == {"A": [java], "B": [java], "C": []}
