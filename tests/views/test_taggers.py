import html
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.demo import loading
from annotation.domain.annotating import stalled
from annotation.domain.identity import people
from annotation.domain.quality import agreement, suspicions
from annotation.domain.taggers import evaluation, loop, versions
from annotation.models import Job, Role
from annotation.views.pages import layer_url
from tests.building import add, member, run_jobs
from tests.trips import evaluate, gold, served, suggested, train, trips

BASE = "/p/notes/entities/taggers/"
HTMX = {"HX-Request": "true"}


@pytest.fixture
def admin(layer, client):
    client.force_login(member(layer, "boss", Role.ADMIN))
    return client


def test_empty_pages_say_what_to_do(admin):
    assert "No tagger is in use" in admin.get(BASE).text
    assert "Nothing has been evaluated" in admin.get(f"{BASE}evaluations/").text
    assert "nothing to score on" in admin.post(f"{BASE}evaluations/", {"split": "test"}).text


def test_terms_are_uploaded_and_typed_and_other_taggers_fields_are_ignored(layer, admin):
    add(layer, "Bo in Oslo")
    file = SimpleUploadedFile("towns.txt", b"\xef\xbb\xbfOslo\r\n")
    fields = {"tagger": "rules", "file": file, "label": "LOC", "patterns": "Bo\tPER", "model": "x"}
    admin.post(f"{BASE}train", fields)
    admin.post(f"{BASE}pretag")
    run_jobs()
    assert suggested(layer) == {"Bo in Oslo": [("Bo", "PER"), ("Oslo", "LOC")]}
    assert "Pre-tagged 1 document" in admin.get(BASE).text
    refused = admin.post(f"{BASE}train", {"tagger": "rules", "patterns": "{"}, follow=True)
    assert "Line 1 of the patterns" in refused.text


def test_the_loop_and_the_version_in_use_are_chosen(layer, admin):
    add(layer, *trips(4))
    train(layer)
    train(layer)
    admin.post(f"{BASE}loop", {"tagger": "crf"})
    admin.post(f"{BASE}versions/hmm-1/use")
    admin.post(f"{BASE}versions/hmm-2/remove")
    chosen = loop.of_layer(layer)
    assert (chosen.on, chosen.tagger, versions.in_use(layer).name) == (False, "crf", "hmm-1")
    assert "can no longer tag" in admin.get(f"{BASE}versions/hmm-2/").text


def test_the_page_is_sent_again_only_when_something_has_changed(layer, admin):
    add(layer, "in Oslo", *trips(40))
    stamp = {"stamp": admin.get(BASE).context["stamp"]}
    assert admin.get(BASE, stamp, headers=HTMX).status_code == 204
    run_jobs(routines=True)
    assert "hmm-1" in admin.get(BASE, stamp, headers=HTMX).text


def test_the_three_lines_on_the_page_use_the_download_without_django(layer, admin, tmp_path):
    add(layer, *trips(6), gold("Any [text|ORG] at all."))
    train(layer, "crf")
    page = admin.get(f"{BASE}versions/crf-1/").text
    lines = html.unescape(re.search(r'<pre id="python">(.*?)</pre>', page, re.S)[1])
    download = admin.get(re.search(r'href="([^"]+/download[^"]*)"', page)[1])
    (tmp_path / download.filename).write_bytes(download.getvalue())
    script = f"{lines}\nimport sys; assert 'django' not in sys.modules"
    env = {"PYTHONPATH": str(Path(__file__).parents[2])}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env)
    assert len(lines.splitlines()) == 3
    assert b"Span(start=4, end=8, label='ORG'" in printed


def test_tried_text_and_examples_stay_text(layer, admin):
    add(layer, *trips(6), gold("<i>[Tartu|LOC]</i>", split="test"))
    train(layer, "rules")
    tried = admin.post(f"{BASE}versions/rules-1/try", {"text": "<b> Oslo"}).text
    assert re.search(r'&lt;b&gt; <mark class="span c\d+" data-label="LOC">Oslo</mark>', tried)
    evaluate(layer, curve=True)
    page = admin.get(f"{BASE}evaluations/{evaluation.latest(layer)[0].id}/").text
    assert "&lt;i&gt;Tartu&lt;/i&gt;" in page
    assert "<polyline" in page


def test_the_demo_opens_with_suggestions_and_every_dashboard_filled(db, client):
    layer = loading.load()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    assert set(layer.taggers.values_list("tagger", flat=True)) == {"crf"}
    curve = versions.curve(layer)
    assert len(curve) == 4
    assert curve[0].f1 < curve[-1].f1
    layer.blind_share = 0  # which documents are in that share follows from their ids
    assert served(layer, people.find(loading.VISITORS["annotator"])).suggestions
    assert not stalled.stuck(layer)
    assert suspicions.waiting(layer).filter(source="tagger").exists()
    assert layer.conflicts.filter(open=True).exclude(proposal="[]").exists()
    assert agreement.ROUTINE.latest(layer).result["span_f1"] > 0.5
    client.force_login(people.find(loading.VISITORS["admin"]))
    assert "No decisions this week" not in client.get(layer_url("overview", layer)).text
