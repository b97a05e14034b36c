from playwright.sync_api import expect

from annotation.models import Role, Task
from tests.browser.accessibility import serious_findings
from tests.building import add, member, records_of

OSLO = {"text": "ref4471 in Oslo, now", "spans": [{"start": 11, "end": 15, "label": "LOC"}]}


def test_an_admin_tries_a_tokenizer_sees_its_effect_and_uses_it(layer, page_as, worker):
    add(layer, OSLO)
    page = page_as(member(layer, "admin", Role.ADMIN), "/p/notes/entities/text/")
    page.get_by_label("Any text").fill("\U0001f600 <b>Mira</b>")
    words = page.get_by_role("region", name="Words", exact=True).get_by_role("listitem")
    expect(words.filter(has_text="Mira")).to_have_text("Mira5–9")
    page.get_by_label("Tokenizer", exact=True).select_option("whitespace")
    expect(words).to_have_text(["\U0001f6000–1", "<b>Mira</b>2–13"])
    assert serious_findings(page) == []

    page.get_by_role("navigation", name="Text").get_by_role("link", name="Versions").click()
    page.get_by_label("Tokenizer").select_option("whitespace")
    page.get_by_role("button", name="See what it would do").click()
    expect(page.locator(".misfits .token")).to_have_text(["Oslo,"])
    assert serious_findings(page) == []
    page.get_by_role("button", name="Use it").click()
    expect(page.get_by_role("heading", name="Version 2 is in use")).to_be_visible()

    page.get_by_role("link", name="Subword vocabulary").click()
    page.get_by_role("button", name="Learn").click()
    expect(page.get_by_role("heading", name="from 1 document")).to_be_visible()


def test_an_admin_splits_a_token_and_a_sentence(layer, page_as):
    add(layer, OSLO)
    address = f"/p/notes/entities/text/documents/{Task.objects.get().id}/"
    page = page_as(member(layer, "admin", Role.ADMIN), address)
    page.get_by_role("link", name="ref4471").click()
    page.get_by_role("button", name="Split before 4, at 3").click()
    page.get_by_role("link", name="now", exact=True).click()
    expect(page.get_by_role("heading", name="17–20")).to_be_visible()
    page.get_by_role("button", name="Start a sentence here").click()
    expect(page.locator(".sentences li")).to_have_text(["ref 4471 in Oslo ,", "now"])
    assert serious_findings(page) == []
    assert records_of(layer)[0].sentences == [(0, 16), (17, 20)]
