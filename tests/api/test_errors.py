"""Whatever goes wrong, the answer has one shape and names the cause."""

import re

import pytest
from django.test import Client

from annotation.domain.annotating import queue
from annotation.domain.identity import people
from annotation.site import gate
from tests.building import api_for

NOTES = "/api/v1/projects/notes"
JSON, FORM = "application/json", "multipart/form-data; boundary=x"
HUGE = 2**63


@pytest.fixture
def root(layer):
    return people.add_user(name="root", admin=True)


@pytest.mark.parametrize(
    ("method", "path", "content", "more", "status", "words"),
    [
        ("GET", "/api/v1/nothing", "", {}, 404, "no such call"),
        ("GET", "/api/v2/projects", "", {}, 404, "no such call"),
        ("PUT", "/api/v1/projects", "", {}, 405, "not allowed"),
        ("GET", NOTES, "", {"HTTP_ACCEPT": "text/csv"}, 406, "Accept"),
        ("GET", NOTES, "", {"HTTP_HOST": "other.invalid"}, 400, "GOLDSPAN_URL"),
        ("GET", f"{NOTES}%00", "", {}, 400, "NUL"),
        ("GET", f"{NOTES}/documents?q=%00", "", {}, 400, "NUL"),
        ("DELETE", f"{NOTES}/members/{HUGE}", "", {}, 404, "no such"),
        ("POST", f"{NOTES}/next?after={HUGE}", "", {}, 400, "number is past"),
        ("PATCH", NOTES, f'{{"a": [{HUGE}]}}', {}, 400, "number is past"),
        ("PATCH", NOTES, '{"name": "a\\u0000"}', {}, 400, "NUL"),
        ("PATCH", NOTES, '{"name": "\\ud800"}', {}, 400, "not JSON"),
        ("PATCH", NOTES, '{"name": ', {}, 400, "not JSON"),
        ("PATCH", NOTES, b'{"name": "\xff"}', {}, 400, "not JSON"),
        ("PATCH", NOTES, "[" * 50 + "1" + "]" * 50, {}, 400, "Expected `object`"),
        ("PATCH", NOTES, "[" * 51 + "1" + "]" * 51, {}, 400, "limit of 50"),
        ("PATCH", NOTES, "[" * 5000, {}, 400, "limit of 50"),
        ("PATCH", NOTES, "name", {"CONTENT_TYPE": "text/plain"}, 415, "text/plain"),
        ("PATCH", NOTES, "{}", {"CONTENT_LENGTH": "32000001"}, 413, "32 MB"),
        ("PATCH", NOTES, "", {"HTTP_TRANSFER_ENCODING": "chunked"}, 411, "Content-Length"),
        ("POST", f"{NOTES}/uploads", "-", {"CONTENT_TYPE": "multipart/form-data"}, 400, "boundary"),
        (
            *("POST", f"{NOTES}/uploads", "-"),
            *({"CONTENT_TYPE": FORM, "CONTENT_LENGTH": "2000000001"}, 413, "2,000 MB"),
        ),
        ("GET", f"{NOTES}/documents?" + "a&" * 10_001, "", {}, 413, "10,000 fields"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_refused_by_name(root, method, path, content, more, status, words):
    answer = api_for(root).generic(method, path, content, more.get("CONTENT_TYPE", JSON), **more)
    assert (answer.status_code, set(answer.json())) == (status, {"detail", "code"})
    assert words in answer.json()["detail"]


def test_a_fault_has_the_same_shape_and_tells_nothing(root, monkeypatch):
    monkeypatch.setattr(queue, "next_annotation", lambda **_: {}["private words"])
    api = api_for(root)
    api.raise_request_exception = False
    answer = api.post(f"{NOTES}/next")
    assert (answer.status_code, answer.json()["code"]) == (500, "server_error")
    assert "private" not in answer.text


def test_a_page_refuses_the_same_in_words(root):
    page = Client(enforce_csrf_checks=True)
    assert page.post("/login/", CONTENT_LENGTH="32000001").status_code == 413
    page.force_login(root)
    assert "NUL" in page.get("/users/?q=%00").text
    assert "Expected `int`" in page.get("/audit/?before=x").text
    assert page.get(f"/p/notes/entities/documents/{HUGE}/").status_code == 404
    assert "out of date" in page.post("/account/tokens/", {"name": "forged"}).text
    assert page.post("/api/v1/account/tokens").json()["code"] == "forbidden"
    assert not root.tokens.exists()


def test_a_runaway_script_waits_and_nobody_else_does(root, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(gate, "MOST_REQUESTS", 3)
    monkeypatch.setattr(gate.time, "monotonic", lambda: now)
    now, api = 1004.0, api_for(root)
    assert [api.get(NOTES).status_code for _ in range(3)] == [200] * 3
    with django_assert_num_queries(0):
        refused = api.get(NOTES)
    assert (refused.json()["code"], refused["Retry-After"]) == ("too_many", "6")
    now += 6
    assert [api.get(NOTES).status_code for _ in range(4)] == [200, 200, 200, 429]
    api.credentials(HTTP_AUTHORIZATION=f"Token {people.new_token(user=root)}")
    assert api.get(NOTES).status_code == 200


def test_every_call_is_described_with_its_answers(client):
    described = client.get("/api/v1/openapi.json")
    paths, components = described.json()["paths"], described.json()["components"]
    for call in (call for methods in paths.values() for call in methods.values()):
        assert call.get("description") and {"4XX", "5XX"} < set(call["responses"]), call
    assert set(re.findall(r"#/components/schemas/([^\"]+)", described.text)) <= set(
        components["schemas"]
    )
    assert {"200", "204"} < set(paths["/api/v1/projects/{slug}/next"]["post"]["responses"])
    assert "tokenAuth" in components["securitySchemes"]
