from playwright.sync_api import expect

from annotation.models import Role
from tests.browser.accessibility import serious_findings
from tests.building import add, member
from tests.trips import gold, trips


def test_the_loops_version_appears_and_is_tried_and_evaluated(layer, page_as, worker):
    add(layer, "in Oslo")
    page = page_as(member(layer, "boss", Role.ADMIN), "/p/notes/entities/taggers/")
    expect(page.get_by_text("No tagger is in use")).to_be_visible()
    expect(page.get_by_label("Or type them")).to_be_hidden()
    page.locator("#train").get_by_label("Tagger").select_option("rules")
    page.get_by_label("Or type them").fill("Tartu")

    add(layer, *trips(40), gold("[Mira|ORG] flew to [Oslo|LOC] today.", split="test"))
    expect(page.get_by_role("heading", name="In use: hmm-1")).to_be_visible()
    expect(page.get_by_label("Or type them")).to_have_value("Tartu")  # so it did not reload
    assert serious_findings(page) == []

    page.get_by_role("link", name="hmm-1").first.click()
    page.get_by_label("Try it on any text").fill("😀 Ines flew to Riga today.")
    page.get_by_role("button", name="Tag", exact=True).click()
    expect(page.locator("#tagged mark[data-label=LOC]")).to_have_text("Riga")

    page.get_by_role("link", name="Evaluate").click()
    page.get_by_role("button", name="Evaluate").click()
    expect(page.locator(".stat b").first).to_have_text("50.0")
    page.locator("summary", has_text="Label").click()
    expect(page.locator(".example mark")).to_have_text(["Mira", "Mira"])
    assert serious_findings(page) == []
