from playwright.sync_api import expect

from tests.browser.accessibility import serious_findings
from tests.building import PASSWORD
from tests.scene import make_scene

LAYER = "/p/notes/entities/"


def test_scripts_draw_markup_as_text_and_an_invitation_leads_to_work(page_as, new_page):
    scene = make_scene()
    page = page_as(scene.people["owner"])
    for path in ("annotate/", "adjudicate/", f"documents/{scene.ids['tasks']}/"):
        page.goto(LAYER + path)
        expect(page.locator("main")).to_contain_text("Xss: 1")
        expect(page.locator("xss, [onxss]")).to_have_count(0)

    page.goto(f"{LAYER}settings/people/")
    page.get_by_role("button", name="Make a link").click()
    guest = new_page()
    guest.goto(page.get_by_label("The invitation link").input_value())
    assert serious_findings(page) == []
    guest.get_by_label("Name", exact=True).fill("newcomer")
    guest.get_by_label("New password").fill(PASSWORD)
    guest.get_by_label("The same again").fill(PASSWORD)
    guest.keyboard.press("Enter")
    # Which task it is depends on whether the owner's page has given its own back yet.
    expect(guest.get_by_role("button", name="Submit")).to_be_enabled()

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/")
    page.locator("#operations-account-make_api_token .opblock-summary-method").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("gs_")
    assert all(url.startswith(("data:", page.url.partition("api/")[0])) for url in asked)
