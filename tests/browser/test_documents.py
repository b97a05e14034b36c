import re

from playwright.sync_api import expect

from annotation.domain.browsing import scanning
from annotation.models import Role
from tests.browser.accessibility import serious_findings
from tests.building import add, annotate, make_layer, member

BASE = "/p/notes/entities/"
TITLED = [{"start": 0, "end": 7, "label": "PER"}]


def test_a_search_that_takes_many_requests_fills_its_pages_and_counts_all(page_as, monkeypatch):
    monkeypatch.setattr(scanning, "REQUEST_SECONDS", -1)
    monkeypatch.setattr(scanning, "FIRST_STRIDE", 25)
    layer = make_layer()
    add(layer, *({"id": f"d{n}", "text": "Åse left" if n % 2 else "Bo"} for n in range(70)))
    page = page_as(member(layer, "judge", Role.ADJUDICATOR), BASE + "documents/")
    expect(page.locator("#count")).to_have_text("70 documents")
    page.keyboard.press("/")
    page.keyboard.type("åSE")
    expect(page).to_have_url(re.compile(r"documents/\?q=%C3%A5SE$"))
    expect(page.locator("#count")).to_have_text("35 documents")
    expect(page.locator("mark.hit")).to_have_count(30)
    assert serious_findings(page) == []
    page.get_by_role("link", name="Next").click()
    expect(page.locator("mark.hit")).to_have_count(5)
    expect(page.locator("#count")).to_have_text("35 documents")
    page.get_by_role("link", name="Previous").click()
    expect(page.get_by_role("link", name="d1", exact=True)).to_be_visible()


def test_ticked_occurrences_are_trimmed_after_a_preview_and_undone(page_as):
    layer = make_layer()
    add(layer, *({"text": f"Dr. Ann {n}", "spans": TITLED} for n in range(3)))
    page = page_as(member(layer, "judge", Role.ADJUDICATOR), BASE + "documents/?q=dr.")
    page.get_by_role("link", name="Concordance").click()
    page.get_by_label("Tick every row").check()
    page.locator("[name=ticked]").last.uncheck()
    page.get_by_label("With the 2 ticked").select_option("trim")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("mark.span")).to_have_text(["Dr. Ann", "Ann"] * 2)
    page.get_by_role("button", name="Change 2 spans").click()
    expect(page.get_by_role("status")).to_contain_text("Changed 2 spans")
    assert sorted(layer.tasks.values_list("gold__phrase", flat=True)) == ["Ann", "Ann", "Dr. Ann"]
    page.get_by_role("button", name="Undo it all").click()
    expect(page.get_by_role("status")).to_contain_text("Undid 2 changes")
    assert set(layer.tasks.values_list("gold__phrase", flat=True)) == {"Dr. Ann"}


def test_the_overview_follows_the_work_without_a_reload(page_as):
    layer = make_layer(annotators=1)
    add(layer, "Ann", "Bo")
    page = page_as(member(layer, "boss", Role.ADMIN), BASE + "overview/")
    expect(page.get_by_text("0 of 2 finished")).to_be_visible()
    annotate(layer, member(layer, "ann"))
    expect(page.get_by_text("1 of 2 finished")).to_be_visible()
    assert serious_findings(page) == []
