"""The llm tagger, against a server on this machine that speaks the chat completions API."""

import json
import logging
import threading
import traceback
import zipfile
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from tagging.errors import InputError
from tagging.taggers import TAGGERS, chat, learn, load, save
from tests.tagging.taggers.notes import TRIPS, marked, note

KEY = "sk-not-a-real-key"
LABELS = {"labels": {"PER": "A person's name.", "LOC": ""}}


def saying(content, finish_reason="stop"):
    choice = {"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}
    return 200, {}, json.dumps({"choices": [choice]})


def quoting(*quotes):
    spans = [dict(zip(("text", "label", "before"), quote, strict=False)) for quote in quotes]
    return saying(f"```json\n{json.dumps({'spans': spans})}\n```")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body))
        replies = self.server.replies
        if (reply := replies.pop(0) if len(replies) > 1 else replies[0]) == "silence":
            self.server.over.wait()
        if isinstance(reply, tuple):
            self.send_response(reply[0])
            for header in reply[1].items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply[2].encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Gives its `replies` in turn, and the last for ever. Waits are recorded, and not waited."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.waits, server.over = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1/"
        for name, value in {"URL": server.url, "MODEL": "small", "KEY": KEY}.items():
            monkeypatch.setenv(f"GOLDSPAN_LLM_{name}", value)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(
            chat, "time", SimpleNamespace(sleep=server.waits.append, time=lambda: 0)
        )
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        yield server
        server.over.set()
        server.shutdown()


def test_there_is_no_endpoint_unless_one_is_set(monkeypatch):
    monkeypatch.delenv("GOLDSPAN_LLM_URL", raising=False)
    assert not TAGGERS["llm"].available
    with pytest.raises(InputError, match="Set GOLDSPAN_LLM_URL"):
        learn("llm", TRIPS)


def test_the_prompt_has_the_guidelines_and_only_examples_without_gaps(server):
    server.replies = [quoting()]
    gold = [note("[Bo|PER] in [Riga|?]"), note("[Bo|PER] in Oslo", unasked=("LOC",)), TRIPS[0]]
    learn("llm", gold, {**LABELS, "guidelines": "Leave {titles} out."}).tag_text("Hello")
    ((path, authorization, body),) = server.requests
    assert (path, authorization, body["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "small",
    )
    system, example, answer, question = (message["content"] for message in body["messages"])
    assert "- PER: A person's name.\n- LOC\n" in system and "Leave {titles} out." in system
    assert (example, question) == (TRIPS[0].text, "Hello")
    assert [span["text"] for span in json.loads(answer)["spans"]] == ["Ada Berg", "Oslo"]


def test_quotes_are_found_in_the_text_or_refused(server, caplog):
    found = [("May", "per", "saw"), ("Port Vila", "LOC"), ("Bo", "PER"), ("Bo", "PER")]
    refused = [("Ada", "PER"), ("Oslo", "LOC"), ("Vila", "LOC"), ("saw", "VERB"), (" ", "LOC")]
    server.replies = [quoting(*found, *refused)]
    assert (
        marked(learn("llm", [], LABELS), " 😀 In May Adam saw May in Port\r\nVila with Bo and Bo")
        == " 😀 In May Adam saw [May|PER] in [Port\r\nVila|LOC] with [Bo|PER] and [Bo|PER]"
    )
    assert "Refused 5 quotes" in caplog.text


def test_token_tags_are_asked_for_and_placed_token_by_token(server):
    server.replies = [quoting(("Go on", "X"), ("Go", "VERB"), ("on", "ADP"), ("!", "X"))]
    tagger = learn(
        "llm", [], {"labels": dict.fromkeys(("VERB", "ADP", "X"), ""), "token_tags": True}
    )
    assert marked(tagger, "Go  on!") == "[Go|VERB]  [on|ADP][!|X]"
    assert server.requests[0][2]["messages"][-1]["content"] == "Go on !"


def test_a_long_document_is_read_to_its_end(server):
    server.replies = [quoting(("Oslo", "LOC"))]
    text = "go " * 2000 + "Oslo"
    (span,) = learn("llm", [], LABELS).tag_text(text)
    assert (span.start, span.end, span.confidence) == (6000, 6004, 0.5)
    assert " ".join(body["messages"][-1]["content"] for *_, body in server.requests) == text


def test_rate_limits_and_dropped_connections_are_waited_out(server):
    limits = [(429, {"Retry-After": wait}, "") for wait in ("7", formatdate(30, usegmt=True))]
    server.replies = [*limits, "hang up", quoting(("Oslo", "LOC"))]
    assert marked(learn("llm", [], LABELS), "in Oslo") == "in [Oslo|LOC]"
    assert server.waits == [7, 30, 4]


def test_an_endpoint_that_never_answers_is_given_up(server):
    server.replies = ["silence"]
    with pytest.raises(InputError, match="did not answer in time, 5 times over"):
        learn("llm", [], {**LABELS, "llm_timeout": 0.05}).tag_text("in Oslo")
    assert server.waits == [1, 2, 4, 8]


def test_a_model_that_takes_no_temperature_is_asked_without(server):
    server.replies = [(400, {}, "Unsupported value: 'temperature'"), quoting()]
    learn("llm", [], LABELS).tag_text("Hello")
    assert ["temperature" in body for *_, body in server.requests] == [True, False]


@pytest.mark.parametrize(
    ("reply", "message", "requests"),
    [
        ((401, {}, f"Bad key {KEY}"), "refused the key", 1),
        ((404, {}, f"No such model for {KEY}"), r"404 \(No such model for \[key\]\)", 1),
        ((307, {"Location": "/elsewhere"}, ""), "answered 307", 1),
        ((503, {}, ""), "503, 5 times over", 5),
        ((429, {"Retry-After": "3600"}, ""), "again in 3,600 seconds", 1),
        ((200, {}, "<html>"), "not a chat completion", 1),
        (saying('{"spans": [', "length"), "cut short", 1),
        (saying("I see nothing."), "twice failed", 2),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(server, caplog, reply, message, requests):
    server.replies = [reply]
    caplog.set_level(logging.DEBUG)
    with pytest.raises(InputError, match=message) as raised:
        learn("llm", [], LABELS).tag_text("in Oslo")
    assert len(server.requests) == requests
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_a_saved_tagger_holds_no_endpoint_or_key(server, tmp_path):
    given = {"llm_url": f"{server.url}other", "llm_model": "large", "llm_key": "sk-given"}
    tagger = learn("llm", TRIPS, given)
    save(tagger, tmp_path / "llm", {})
    with zipfile.ZipFile(tmp_path / "llm") as archive:
        held = b"".join(map(archive.read, archive.namelist())).decode()
    shown = held + repr(tagger) + repr(tagger.settings)
    assert not [secret for secret in (*given.values(), KEY) if secret in shown]
    server.replies = [quoting()]
    load(tmp_path / "llm").tag_text("Hello")
    load(tmp_path / "llm", {"llm_url": given["llm_url"]}).tag_text("Hello")
    assert [request[:2] for request in server.requests] == [
        ("/v1/chat/completions", f"Bearer {KEY}"),
        ("/v1/other/chat/completions", None),
    ]
