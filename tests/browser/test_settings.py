from playwright.sync_api import expect

from annotation.domain.annotating import annotations, queue
from annotation.domain.identity import people
from annotation.domain.setup import labels
from annotation.models import GoldSpan, Role
from tagging.spans import Span
from tests.browser.accessibility import serious_findings
from tests.building import PASSWORD, add, annotate, member

SETTINGS = "/p/notes/entities/settings/"


def test_a_new_admin_follows_the_buttons_to_a_first_annotated_document(page_as, worker, tmp_path):
    file = tmp_path / "note.txt"
    file.write_text("Oslo")
    page = page_as(people.add_user(name="root", password=PASSWORD, admin=True))
    page.get_by_role("link", name="New project").click()
    page.get_by_label("Name", exact=True).fill("Claims")
    page.get_by_label("Your own labels").fill("PLACE, PERSON")
    page.get_by_role("button", name="Create, and import documents").click()
    page.locator("#files").set_input_files(file)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.get_by_role("link", name="Annotate 1").click()
    page.get_by_text("Oslo").dblclick(position={"x": 10, "y": 15})
    page.keyboard.press("1")
    with page.expect_response(lambda got: '"submit":true' in (got.request.post_data or "")):
        page.keyboard.press("Enter")
    assert list(GoldSpan.objects.values_list("phrase", "label__name")) == [("Oslo", "PLACE")]


def test_a_live_project_gets_a_label_a_merge_and_a_pilot(layer, page_as):
    add(layer, "in Oslo", "in Riga", "in Bern")
    for name in "ab":
        annotate(layer, member(layer, name), Span(3, 7, "ORG"))
    page = page_as(member(layer, "root", Role.ADMIN), SETTINGS)
    page.on("dialog", lambda question: question.accept())

    page.get_by_label("Names").fill(", ".join(f"L{number:02}" for number in range(1, 61)))
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("1 finished document says nothing about")).to_be_visible()
    page.get_by_role("button", name="Declare that they do not occur").click()
    expect(page.locator(".notice.success")).to_contain_text("now counts as having no L01")

    page.get_by_label("Find a label").fill("org")
    expect(page.locator("#labels tr:visible")).to_have_count(1)
    page.get_by_role("link", name="Edit ORG").click()
    expect(page.get_by_text("It is in 1 gold span and 2 annotations.")).to_be_visible()
    page.get_by_label("Make it a part of").select_option(label="LOC")
    page.get_by_role("button", name="Merge").click()
    expect(page.locator(".notice.success")).to_have_text("ORG is now part of LOC.")
    assert GoldSpan.objects.get().label.name == "LOC"

    page.get_by_role("link", name="Guidelines").click()
    page.get_by_label("Guidelines, in Markdown").fill("Mark **places**.")
    expect(page.locator("#preview strong")).to_have_text("places")

    page.get_by_role("link", name="Workflow").click()
    page.get_by_role("link", name="Start a pilot").click()
    page.get_by_role("button", name="Start the pilot").click()
    expect(page.locator("tbody tr")).to_contain_text(["a, b", "15% doubled"])
    assert layer.tasks.filter(batch__name="Pilot", wanted=2).count() == 2


def test_the_busiest_pages_have_no_serious_accessibility_finding(layer, page_as):
    add(layer, {"text": "in Oslo", "spans": []}, "in Riga")
    annotations.skip(annotation=queue.next_annotation(layer=layer, user=member(layer, "a")))
    (label,) = labels.add_labels(layer=layer, names=["DRUG"])
    page = page_as(people.add_user(name="root", password=PASSWORD, admin=True))
    tabs = ["", f"labels/{label.id}/", "people/", "workflow/"]
    for path in ["/new/", *(SETTINGS + tab for tab in tabs)]:
        page.goto(path)
        expect(page.locator("[hx-trigger=load]:not(#stalled), #stalled:empty")).to_have_count(0)
        assert serious_findings(page) == [], path
