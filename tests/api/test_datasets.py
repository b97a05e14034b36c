import csv
import io
import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.domain.identity import people
from annotation.domain.importing import uploads
from annotation.models import Document, Role
from tests.building import add, api_for, member, run_jobs
from tests.datasets import POLICY, POLICY_BIO, jsonl, note

NOTES = "/api/v1/projects/notes"


@pytest.fixture
def api(layer):
    return api_for(member(layer, "admin", Role.ADMIN))


def file(name, text):
    return SimpleUploadedFile(name, text.encode())


def done(api, response):
    assert response.status_code == 202, response.content
    run_jobs()
    job = api.get(f"/api/v1/jobs/{response.json()['id']}").json()
    assert job["state"] == "done", job["error"]
    return job


def body(response):
    return b"".join(response.streaming_content)


def test_a_file_goes_in_and_its_spans_come_out(db):
    api = api_for(people.add_user(name="root", admin=True))
    sent = {"file": file("a.jsonl", jsonl(POLICY))}
    assert done(api, api.post(f"{NOTES}/imports", sent, "multipart"))["result"]["spans"] == 2
    assert list(uploads.root().iterdir()) == []
    assert api.post(f"{NOTES}/exports/check", {}).json()["result"]["documents"] == 1
    job = done(api, api.post(f"{NOTES}/exports", {"filters": {"label": "DATE"}}))
    assert body(api.get(f"/api/v1/jobs/{job['id']}/download")).decode() == POLICY_BIO


def test_the_query_may_name_an_imports_layer_as_it_does_elsewhere(api):
    job = done(api, api.post(f"{NOTES}/imports?layer=places", {"text": "in Oslo"}))
    assert job["result"]["layers"] == ["places"]


def test_an_upload_is_previewed_with_its_columns_and_then_imported(api):
    sheet = file("notes.csv", "Ref;Said;When\n7;in Oslo;03/04/2026\n")
    upload = api.post(f"{NOTES}/uploads", {"file": sheet}, "multipart").json()
    unclear = api.post(f"{NOTES}/imports/preview", upload).json()
    assert (unclear["format"], unclear["columns"]) == ("csv", ["Ref", "Said", "When"])
    asked = upload | {"columns.text": "Said", "columns.time": "When", "day_first": "true"}
    (record,) = api.post(f"{NOTES}/imports/preview", asked, "multipart").json()["records"]
    assert (record["text"], record["time"]) == ("in Oslo", "2026-04-03")
    assert not Document.objects.exists()
    done(api, api.post(f"{NOTES}/imports", upload | {"columns": {"text": "Said", "id": "Ref"}}))
    assert Document.objects.get().external_id == "7"


def test_a_folder_keeps_its_shape_over_several_requests(api):
    upload = ""
    for who, label in (("ann", "LOC"), ("bob", "ORG")):
        sent = {
            "file": [file("f", "Oslo"), file("f", f"T1\t{label} 0 4\tOslo\n")],
            "paths": json.dumps([f"/study/{who}/a.txt", f"/study/{who}/a.ann"]),
            "upload": upload,
        }
        upload = api.post(f"{NOTES}/uploads", sent, "multipart").json()["upload"]
    result = done(api, api.post(f"{NOTES}/imports", {"upload": upload}))["result"]
    assert (result["documents"], result["spans"]) == (1, 2)


@pytest.mark.parametrize("paths", ['["../a.txt"]', '["a", "b"]', "{", '["/"]', f'["{"a" * 300}"]'])
def test_an_uploaded_file_needs_a_plain_path(api, paths):
    sent = {"file": file("a.txt", "Oslo"), "paths": paths}
    assert api.post(f"{NOTES}/uploads", sent, "multipart").status_code == 400
    assert list(uploads.root().glob("*")) == []


def test_an_upload_is_its_senders_alone(api, layer):
    upload = api.post(f"{NOTES}/uploads", {"file": file("a.txt", "Oslo")}, "multipart").json()
    other = api_for(member(layer, "other", Role.ADMIN))
    assert other.post(f"{NOTES}/imports", upload).status_code == 404
    assert api.post(f"{NOTES}/imports", {}).status_code == 400


def test_an_import_is_listed_reported_and_undone(api):
    sent = {"file": file("=a.jsonl", jsonl(POLICY) + "{\n")}
    job = done(api, api.post(f"{NOTES}/imports", sent, "multipart"))
    sheet = body(api.get(f"/api/v1/imports/{job['id']}/report")).decode("utf-8-sig")
    assert list(csv.reader(io.StringIO(sheet)))[1][:3] == ["rejected", "'=a.jsonl", "2"]
    done(api, api.post(f"/api/v1/imports/{job['id']}/undo"))
    (listed,) = api.get(f"{NOTES}/imports").json()["results"]
    assert (listed["undone"], listed["counts"]["rejected"]) == (True, 1)
    assert api.post(f"/api/v1/imports/{job['id']}/undo").status_code == 409
    assert not Document.objects.exists()


def test_splitting_checking_for_leaks_and_releasing(api, layer):
    add(layer, *(note("the same") | {"id": n} for n in range(10)))
    assert api.post(f"{NOTES}/splits", {"test": 0.9, "dev": 0.1}).status_code == 400
    done(api, api.post(f"{NOTES}/splits", {"test": 0.2}))
    assert api.get(f"{NOTES}/splits").json()["documents"]["test"] == 2
    done(api, api.post(f"{NOTES}/leakage"))
    assert api.get(f"{NOTES}/leakage").json()["result"]["leave_out"] == 8
    asked = {"name": "v1", "format": "jsonl", "leave_out_leaks": True}
    made = done(api, api.post(f"{NOTES}/releases", asked))["result"]["id"]
    assert api.post(f"{NOTES}/releases", asked).status_code == 409
    assert [each["id"] for each in api.get(f"{NOTES}/releases").json()["results"]] == [made]
    assert api.get(f"/api/v1/releases/{made}").json()["manifest"]["leaks"] == 8
    archive = zipfile.ZipFile(io.BytesIO(body(api.get(f"/api/v1/releases/{made}/download"))))
    assert archive.namelist() == ["README.md", "manifest.json", "test.jsonl"]
