import hashlib
import json
import zipfile

import pytest

from annotation.domain.adjudicating import decisions
from annotation.domain.background import jobs
from annotation.domain.browsing.filters import Filters
from annotation.domain.errors import Clash
from annotation.domain.exporting import releases
from annotation.domain.exporting.selection import ExportOptions
from annotation.domain.text import segments
from annotation.models import Conflict, Label, Project, Release
from tagging.errors import InputError
from tagging.formats import FORMATS
from tagging.spans import Span
from tests.building import add, make_layer, member
from tests.datasets import POLICY, POLICY_BIO, finished, layer_of, note, split


def release(layer, name, *format, **options):
    job = releases.new_job(layer=layer, name=name, options=ExportOptions(*format, **options))
    return Release.objects.get(id=finished(job).result["id"])


def files(made):
    with zipfile.ZipFile(releases.archive_of(made)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def marked(name, split, *labels):
    work = [
        {"annotator": f"a{n}", "spans": [{"start": 0, "end": 4, "label": label}]}
        for n, label in enumerate(labels)
    ]
    return {"id": name, "text": f"Java {name}", "split": split, "annotations": work}


@pytest.fixture
def worked(db):
    layer = make_layer(overlap=True)
    add(
        layer,
        POLICY | {"split": "test"},
        marked("agreed", "train", "LOC", "LOC"),
        marked("decided", "train", "LOC", "ORG"),
        marked("hard", "test", "LOC", "ORG"),
        note("Bank of Riga", (0, 12, "ORG"), (8, 12, "LOC"), id="nested", split="train"),
        {"id": "waiting", "text": "later", "split": "dev"},
        note("new", id="held", split="held"),
    )
    settle(layer, "decided")
    return layer


def settle(layer, name):
    conflict = Conflict.objects.get(task__document__external_id=name)
    decisions.decide(conflict=conflict, spans=[Span(0, 4, "ORG")], by=member(layer, "judge"))


def test_a_release_has_a_file_a_split_and_a_manifest_that_accounts_for_every_document(worked):
    found = files(release(worked, "v1"))
    manifest = json.loads(found.pop("manifest.json"))
    assert manifest["files"] == {
        name: hashlib.sha256(data).hexdigest() for name, data in found.items()
    }
    assert found.keys() == {"train.conll", "test.conll", "README.md"}
    assert found["test.conll"].decode() == POLICY_BIO
    keys = ("lost_to_conflicts", "unfinished", "rejected", "documents", "basis")
    assert {name: [each[key] for key in keys] for name, each in manifest["splits"].items()} == {
        "train": [0, 0, 1, 2, {"agreed": 1, "decided": 1}],
        "dev": [0, 1, 0, 0, {}],
        "test": [1, 0, 0, 1, {"imported": 2}],
    }
    assert ([each["id"] for each in manifest["rejected"]], manifest["held"]) == (["nested"], 1)
    assert manifest["agreement"]["documents"] == 3
    assert manifest["agreement"]["span_f1"] == pytest.approx(1 / 3)
    assert manifest["policies"]["overlaps"] == "reject"
    assert manifest["contract"]["tokenization"]["tokenizer"] == "supplied"


def test_the_card_opens_with_the_losses_and_says_when_annotators_are_simulated(worked):
    assert b"simulated" not in files(release(worked, "people"))["README.md"]
    Project.objects.update(simulated=True, description="<b>a | b</b>")
    card = files(release(layer_of("notes"), "demo"))["README.md"].decode()
    assert "annotators of this dataset are simulated" in card
    assert card.index("| test | 1 | 0 | 0 |") < card.index("## What it holds")
    assert "| Exact-span F1 | 0.333 |" in card
    assert r"\<b\>a \| b\</b\>" in card


def change_everything(layer):
    settle(layer, "hard")
    add(layer, note("in Oslo", (3, 7, "CITY"), id="added"))
    Label.objects.filter(name="DATE").update(name="DAY")
    tokenization = segments.new_tokenization(layer.project, ["nfc"], "whitespace")
    Project.objects.update(tokenization=tokenization)
    split(layer.project, test=0.3, dev=0.3, seed=3)
    return layer_of("notes")


@pytest.mark.parametrize("format", [name for name in FORMATS if FORMATS[name].writes])
def test_a_release_is_made_again_byte_for_byte_whatever_has_changed(worked, format):
    made = release(worked, "v1", format)
    archive, records = releases.archive_of(made), list(releases.records_of(made))
    before = archive.read_bytes()
    change_everything(worked)
    archive.write_bytes(b"damaged")
    made = Release.objects.get()
    assert releases.archive_of(made).read_bytes() == before
    assert list(releases.records_of(made)) == records


@pytest.mark.parametrize(("overlaps", "held"), [(None, True), ("reject", False)])
def test_a_release_is_made_again_with_the_overlaps_that_it_held(worked, overlaps, held):
    made = release(worked, "v1", "jsonl", overlaps=overlaps)
    before = files(made)["train.jsonl"]
    assert (b"Bank of Riga" in before, made.manifest["policies"]["overlaps"]) == (held, overlaps)
    as_first_released = releases.manifest_of(made)
    as_first_released["policies"]["overlaps"] = "reject"
    (releases.folder_of(made) / "manifest.json").write_text(json.dumps(as_first_released))
    releases.archive_of(made).unlink()
    assert files(made)["train.jsonl"] == before


def test_records_that_no_longer_give_the_same_bytes_are_not_passed_off_as_the_release(worked):
    first, other = release(worked, "v1"), release(worked, "v2", filters=Filters(label="LOC"))
    releases.archive_of(first).unlink()
    name = "records.jsonl.gz"
    (releases.folder_of(other) / name).replace(releases.folder_of(first) / name)
    with pytest.raises(InputError, match="no longer give the same bytes"):
        releases.archive_of(first)


def test_a_release_says_what_has_changed_since_the_last(worked):
    assert release(worked, "v1").manifest["previous"] is None
    second = release(change_everything(worked), "v2")
    since = second.manifest["previous"]
    assert (since["name"], since["removed"]["count"]) == ("v1", 0)
    assert since["added"]["examples"] == ["hard", "held", "added"]
    assert since["spans_changed"]["examples"] == since["tokens_changed"]["examples"] == ["note-1"]
    assert since["moved"]["count"]
    assert b"## Since v1" in files(second)["README.md"]


def test_the_frozen_records_are_those_of_its_files_with_their_tokens(worked):
    made = release(worked, "v1")
    assert [record.id for record in releases.records_of(made, "train")] == ["agreed", "decided"]
    (record,) = releases.records_of(releases.find(worked, "v1"), "test")
    assert record.words()[1] == "ZX-47"


def test_a_name_is_used_once_and_an_empty_release_is_refused(worked):
    late = releases.new_job(layer=worked, name="v1", options=ExportOptions())
    release(worked, "v1")
    with pytest.raises(Clash, match="never changes"):
        release(worked, "v1")
    assert "never changes" in jobs.run_here(late).error
    with pytest.raises(InputError, match="cannot name a release"):
        release(worked, "../v2")
    empty = releases.new_job(layer=worked, name="v2", options=ExportOptions(split="dev"))
    assert "nothing to release" in jobs.run_here(empty).error
    assert len(list(releases.root().iterdir())) == Release.objects.count() == 1
