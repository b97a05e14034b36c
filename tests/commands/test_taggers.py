import json

import httpx
import pytest

from tests.building import add
from tests.datasets import jsonl
from tests.installation import wait_for
from tests.trips import suggested, trips


@pytest.fixture
def run(command):
    return lambda name, *words: command(name, "notes", *words)


def test_each_works_on_a_fresh_import_with_no_other_step(layer, run):
    add(layer, *trips(12), *trips(3, 12, split="test"), "Ines flew to Oslo today.")
    report = json.loads(run("evaluate", "--json").stdout)
    assert report["entities"]["f1"] == report["tokens"]["accuracy"] == 1
    assert report["labels"]["LOC"]["support"] == 3
    assert run("pretag", "--tagger", "crf").stdout == "crf-1 suggested 2 spans in 1 document.\n"
    assert (
        run("train").stdout == "Trained crf-2 on 12 documents with 24 spans, and put it in use.\n"
    )
    marked = run("evaluate", "--split", "unsplit", "--against", "hmm", "--curve")
    assert "TOO HIGH" in marked.stdout
    assert "F1 of hmm-1: 100.00" in marked.stdout
    assert "12 of these 12 documents were in the training data of crf-2" in marked.stderr


def test_a_file_of_terms_as_people_save_it(layer, run, tmp_path):
    add(layer, "in Malmö")
    path = tmp_path / "towns.txt"
    path.write_bytes("Malmö\r\n".encode("latin-1"))
    refused = run("train", "--patterns", path, "--label", "LOC")
    assert (refused.exit_code, "not UTF-8" in refused.stderr) == (1, True)
    path.write_bytes("Malmö\r\n".encode("utf-8-sig"))
    run("train", "--patterns", path, "--label", "LOC")
    run("pretag")
    assert suggested(layer) == {"in Malmö": [("Malmö", "LOC")]}


def test_a_real_server_starts_the_loop_by_itself(installation, tmp_path):
    path = tmp_path / "notes.jsonl"
    path.write_text(jsonl(*trips(40), {"text": "Ines flew to Oslo today."}))
    installation.run("user", "add", "root", "--admin")
    token = installation.json("user", "token", "root")["token"]
    url = f"{installation.serve()}/api/v1/projects/notes"
    headers = {"Authorization": f"Token {token}"}
    with httpx.Client(base_url=url, headers=headers, timeout=60) as api:
        api.post("/imports", files={"file": (path.name, path.read_bytes())})
        wait_for(lambda: api.get("/taggers").json().get("results"))
        found = wait_for(lambda: api.post("/next").json()["suggestions"])
    assert [(span["label"], span["origin"]) for span in found] == [
        ("PER", "hmm-1"),
        ("LOC", "hmm-1"),
    ]


def test_the_hub_tagger_with_no_model_names_the_command_that_gives_it_one(layer, run):
    pytest.importorskip("torch", reason="it needs the neural extra")
    add(layer, "Ines flew to Oslo today.")
    refused = run("pretag", "--tagger", "hub")
    assert refused.exit_code == 1
    assert "goldspan train notes --tagger hub --model" in refused.stderr


def test_pretag_says_why_it_had_nothing_to_tag(layer, run):
    add(layer, *trips(12))
    done = run("pretag")
    assert (done.exit_code, "Every task is finished" in done.stderr) == (0, True)
