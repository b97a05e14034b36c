import pytest

from annotation.domain.identity import people
from annotation.domain.taggers import versions
from annotation.models import Job, Role
from tagging.taggers import TAGGERS
from tests.building import add, api_for, make_layer, member, run_jobs
from tests.trips import suggested, train, trips

BASE = "/api/v1/projects/notes"


@pytest.fixture
def api(layer):
    add(layer, *trips(12), *trips(3, 12, split="test"), "Ines flew to Oslo today.")
    return api_for(member(layer, "boss", Role.ADMIN))


def result_of(api, response):
    assert response.status_code == 202, response.content
    run_jobs()
    return api.get(response["Location"]).json()["result"]


def test_training_pretagging_evaluating_and_checking_are_jobs(layer, api):
    assert result_of(api, api.post(f"{BASE}/taggers", {"tagger": "crf"}))["name"] == "crf-1"
    assert result_of(api, api.post(f"{BASE}/pretag", {}))["documents"] == len(suggested(layer)) == 1
    assert result_of(api, api.post(f"{BASE}/evaluations", {}))["entities"]["f1"] == 1
    assert result_of(api, api.post(f"{BASE}/crosscheck"))["documents"] == 15
    assert len(api.get(f"{BASE}/evaluations").json()["results"]) == 1
    version = api.get(f"{BASE}/taggers/crf-1").json()
    assert (version["data"]["documents"], version["contract"]["layer"]["kind"]) == (12, "spans")


def test_raw_text_is_tagged_with_code_point_offsets(layer, api):
    assert "Train one first" in api.post(f"{BASE}/tag", {"text": "x"}).content.decode()
    train(layer, "rules")
    make_layer(name="other")
    (span,) = api.post(f"{BASE}/tag", {"text": "😀 to\r\nOslo", "layer": "entities"}).json()[
        "spans"
    ]
    assert (span["start"], span["end"], span["text"], span["origin"]) == (6, 10, "Oslo", "rules-1")
    assert api.post(f"{BASE}/tag?layer=entities", {"text": ""}).json()["spans"] == []
    assert api.post(f"{BASE}/tag?layer=entities", {"text": "x" * 100_001}).status_code == 400


def test_a_version_is_put_in_use_and_only_an_unused_one_loses_its_files(layer, api):
    train(layer)
    train(layer)
    assert api.post(f"{BASE}/taggers/hmm-1/use").json()["in_use"]
    assert [api.delete(f"{BASE}/taggers/hmm-{at}").status_code for at in (1, 2, 3)] == [
        409,
        204,
        404,
    ]
    listed = api.get(f"{BASE}/taggers").json()["results"]
    assert [(each["name"], each["kept"]) for each in listed] == [("hmm-2", False), ("hmm-1", True)]
    assert api.post(f"{BASE}/taggers/hmm-2/use").status_code == 400
    assert api.get(f"{BASE}/taggers/hmm-2/download").status_code == 400
    assert versions.in_use(layer).name == "hmm-1"


def test_the_loop_is_set_for_each_layer(api):
    assert api.get(f"{BASE}/loop").json() == {"on": True, "tagger": ""}
    api.patch(f"{BASE}/loop", {"tagger": "crf"})
    assert api.patch(f"{BASE}/loop", {"on": False}).json() == {"on": False, "tagger": "crf"}
    assert {api.patch(f"{BASE}/loop", {"tagger": x}).status_code for x in ("llm", "hub", "x")} == {
        400
    }


@pytest.mark.skipif(not TAGGERS["hub"].available, reason="needs the neural extra")
def test_only_an_admin_of_the_installation_names_a_model(api, tmp_path):
    asked = {"tagger": "hub", "model": str(tmp_path)}
    assert api.post(f"{BASE}/taggers", asked).status_code == 403
    assert not Job.objects.filter(state="queued").exists()
    root = api_for(people.add_user(name="root", admin=True))
    assert root.post(f"{BASE}/taggers", asked).status_code == 202
