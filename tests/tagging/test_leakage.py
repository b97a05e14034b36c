import json
import random

from tagging.leakage import leakage
from tagging.records import Record
from tagging.spans import Span


def test_groups_times_and_entities_that_cross_splits_are_reported():
    oslo, riga = Span(0, 4, "LOC"), Span(8, 12, "LOC")
    report = leakage(
        iter(
            [
                Record(text="Oslo waits", group="a", time="2026-06-20", spans=[oslo]),
                Record(text="quiet", split="train", group="b", time="2026-01-01"),
                Record(text="Riga", split="held", group="b", spans=[oslo]),
                Record(
                    text="Oslo or Riga",
                    split="test",
                    group="a",
                    time="2026-06-18",
                    spans=[oslo, riga],
                ),
            ]
        )
    )
    assert json.loads(json.dumps(report)) == report
    assert report["documents"] == {"train": 2, "dev": 0, "test": 1}
    assert report["groups"]["examples"] == [{"group": "a", "splits": {"train": 1, "test": 1}}]
    assert report["time"]["periods"]["train"] == {"first": "2026-01-01", "last": "2026-06-20"}
    assert report["time"]["train_after_test_starts"] == 1
    assert report["entities"]["share"] == report["entities"]["labels"]["LOC"]["share"] == 0.5
    assert report["leave_out"] == [0]  # its group is also in test


def test_every_copy_outside_test_is_left_out_and_test_stays_whole():
    texts = [
        "It’s  fine",
        "it's fine",
        "IT'S FINE",
        "it's fine",
        "only here",
        "only here",
        "?",
        "!",
    ]
    splits = ["train", "test", "dev", "train", "train", "train", "train", "test"]
    report = leakage(Record(text=t, split=s) for t, s in zip(texts, splits, strict=True))
    assert report["leave_out"] == [0, 2, 3]
    assert (report["duplicates"]["count"], report["near_duplicates"]["count"]) == (3, 0)


def test_lightly_edited_texts_are_found_among_thousands_and_half_shared_ones_are_not():
    rng = random.Random(1)
    texts = [[f"w{rng.randrange(500)}" for _ in range(50)] for _ in range(3000)]
    records = [Record(id=f"d{n}", text=" ".join(t), split="train") for n, t in enumerate(texts)]
    for n in range(0, 3000, 30):
        edited = [*texts[n][:20], "changed", *texts[n][21:], "added"]
        mixed = texts[n + 1][:25] + texts[n + 2][25:]
        records += [Record(text=" ".join(each), split="test") for each in (edited, mixed)]
    assert leakage(records)["leave_out"] == [f"d{n}" for n in range(0, 3000, 30)]


def test_text_without_spaces_is_compared_by_its_characters():
    text = "".join(map(chr, range(0x4E00, 0x4E40)))
    report = leakage([Record(id="a", text=text), Record(id="b", text=text + "了", split="test")])
    assert [(e["id"], e["other"]) for e in report["near_duplicates"]["examples"]] == [("a", "b")]


def test_no_documents_give_no_figures():
    report = leakage([])
    assert report["entities"]["share"] is report["time"]["train_after_test_starts"] is None
