from playwright.sync_api import expect

from annotation.models import Role
from tests.browser.accessibility import serious_findings
from tests.building import make_layer, member
from tests.datasets import POLICY, POLICY_BIO

PAGES = "/p/notes/entities"


def test_a_folder_is_previewed_imported_exported_split_and_released(page_as, worker, tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()
    for number in range(3):
        (folder / f"{number}.txt").write_text(POLICY["text"])
        (folder / f"{number}.ann").write_text(
            "T1\tPOLICY_ID 7 12\tZX-47\nT2\tDATE 28 35\t18 June\n"
        )
    page = page_as(member(make_layer(), "admin", Role.ADMIN), f"{PAGES}/import/")
    page.set_input_files("#folder", folder)
    expect(page.locator("mark.span")).to_have_text(["ZX-47", "18 June"] * 3)
    page.select_option("#as", "text")
    expect(page.locator("mark.span")).to_have_count(0)
    page.select_option("#as", "gold")
    expect(page.locator("mark.span")).to_have_count(6)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("No record was rejected")).to_be_visible()

    page.goto(f"{PAGES}/export/splits/")
    page.get_by_role("button", name="Split").click()
    expect(page.get_by_role("button", name="Split again")).to_be_visible()

    page.goto(f"{PAGES}/export/")
    page.select_option("#split", "test")
    expect(page.locator(".stat").first).to_contain_text("1document to export")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == POLICY_BIO

    page.goto(f"{PAGES}/export/")
    page.get_by_label("Freeze it as a release").fill("v1")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="v1").click()
    expect(page.get_by_text("3 documents and 6 spans")).to_be_visible()
