import pytest

from annotation.domain.browsing import scanning
from annotation.domain.importing import imports
from annotation.models import Role
from tests.building import add, member, run_jobs

BASE = "/p/notes/entities/"
GOLD = [{"start": 0, "end": 3, "label": "PER"}]


@pytest.fixture
def boss(layer, client):
    client.force_login(member(layer, "boss", Role.ADMIN))
    return client


def test_text_stays_text_and_a_bad_filter_is_explained(layer, boss):
    add(layer, {"id": "<i>", "text": "Ann <b>&amp;</b>", "spans": GOLD, "group": '"><i>'})
    for page in ("documents/?q=<b>", "documents/concordance/?q=<b>&reading=<i>"):
        shown = boss.get(BASE + page).text
        assert "&lt;b&gt;" in shown
        assert "<i>" not in shown and "&amp;</b>" not in shown
    refused = boss.get(BASE + "documents/?meta=oops")
    assert refused.status_code == 400
    assert "KEY=VALUE" in refused.text


def test_readings_that_a_request_cannot_finish_are_counted_by_a_job(layer, boss, monkeypatch):
    monkeypatch.setattr(scanning, "REQUEST_SECONDS", -1)
    add(layer, *({"text": f"Ann {n}", "spans": GOLD} for n in range(20)))
    page = boss.get(BASE + "documents/concordance/?q=ann")
    assert page.context["count"] < 20
    assert "first documents only" in page.text
    address = boss.post(page.context["counting"]).url
    run_jobs()
    page = boss.get(address + "&reading=exact:PER")
    assert (page.context["count"], page.context["counting"]) == (20, "")
    assert boss.get(address.replace("q=ann", "q=1")).context["job"] is None


def test_ticked_rows_go_to_the_export_page(layer, boss):
    form = {"do": "export", "ticked": ["4", "7"]}
    sent = boss.post(BASE + "documents/changes/?state=done", form)
    assert sent.url == BASE + "export/?state=done&ids=4%2C7"


def test_imports_are_offered_by_their_files_unless_undone(layer, boss):
    add(layer, "Ann")
    assert ">documents.jsonl (" in boss.get(BASE + "documents/").text
    boss.post(f"{BASE}import/{imports.history(layer.project).get().id}/undo")
    run_jobs()
    assert "documents.jsonl" not in boss.get(BASE + "documents/").text


def test_a_bulk_change_is_for_adjudicators_and_a_move_for_admins(layer, boss):
    add(layer, {"text": "Ann", "spans": GOLD})
    preview = boss.post(BASE + "documents/changes/", {"do": "remove"}).url
    boss.force_login(member(layer, "judge", Role.ADJUDICATOR))
    assert boss.post(preview).status_code == 403
    move = {"do": "move", "to_batch": "Main"}
    assert boss.post(BASE + "documents/changes/", move).status_code == 403
    boss.force_login(member(layer, "ann"))
    for page in ("documents/", "documents/concordance/", "documents/changes/", "overview/"):
        assert boss.post(BASE + page, {"do": "remove"}).status_code == 403
