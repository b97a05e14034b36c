"""Going from task to task, and the guidelines on the way."""

from django.utils import timezone
from playwright.sync_api import expect

from annotation.domain.annotating import queue, rechecks
from annotation.domain.setup import guidelines, labels
from annotation.models import Annotation
from tests.browser.accessibility import serious_findings
from tests.browser.desk import Desk
from tests.building import make_layer
from tests.installation import wait_for


def test_shift_enter_submits_though_tab_has_reached_a_button(page_as):
    desk = Desk.open(page_as, "in Oslo", "in Riga")
    desk.page.locator("#skip").focus()
    desk.press("Shift+Enter")
    desk.shows("in Riga")


def test_skip_back_revise_and_history(page_as):
    noon = {"timezone_id": f"Etc/GMT{timezone.now().hour - 12:+}"}  # so that today does not end
    desk = Desk.open(page_as, "in Oslo", "in Riga", "in Bonn", page=noon)
    page = desk.page
    desk.mark(3, 7, "1")
    desk.press("Enter")
    desk.shows("in Riga")
    expect(page.locator("#pace")).to_contain_text("1 today")
    desk.press("s")
    page.keyboard.type("Not a claim\n")
    desk.shows("in Bonn")
    assert (desk.annotation(1).state, desk.annotation(1).note) == ("skipped", "Not a claim")
    expect(page.locator(".screens .count")).to_have_text("1")

    desk.mark(3, 7, "2")
    desk.press("b")
    desk.shows("in Riga")
    desk.press("b")
    desk.shows("in Oslo")
    desk.press("Tab", "2", "Enter")
    desk.shows("in Bonn")
    assert desk.drawn() == [("Bonn", "LOC")]
    assert (desk.annotation(0).state, desk.saved(0)) == ("submitted", [(3, 7, "LOC")])
    assert desk.annotation(0).seconds > 0

    page.locator("#pace").click()
    expect(page.locator("tbody .pill")).to_have_text(["Draft", "Skipped", "Submitted"])
    assert serious_findings(page) == []
    page.locator("tbody a").last.click()
    desk.shows("in Oslo")
    assert desk.drawn() == [("Oslo", "LOC")]


def test_a_change_to_the_layer_arrives_with_the_next_task_and_says_what_it_is(page_as):
    layer = make_layer(annotators=1)
    guidelines.write(layer=layer, text="# Names\n\nKeep **titles**.")
    desk = Desk.open(page_as, "in Oslo", "in Riga", "in Bonn", layer=layer)
    page = desk.page
    expect(page.locator("#guidelines strong")).to_be_visible()
    desk.press("g")
    expect(page.locator("#guidelines strong")).to_be_hidden()

    desk.has_the_next_task()
    guidelines.write(layer=layer, text="# Names\n\nLeave out titles.")
    labels.add_labels(layer=layer, names=["DRUG"])
    desk.press("Enter")
    desk.shows("in Riga")
    desk.press("Enter")
    expect(page.locator("#changes ins")).to_have_text("Leave out titles.")
    expect(page.get_by_role("button", name="4 DRUG")).to_be_visible()
    desk.shows("in Bonn")

    rechecks.send(layer=layer, chosen=layer.tasks.all())
    desk.press("Enter")
    desk.shows("in Oslo")
    expect(page.locator("#remarks")).to_contain_text("Read this again")
    desk.press("Enter")
    desk.shows("in Riga")
    desk.press("s", "Enter")
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    rechecked, declined = desk.annotation(0), desk.annotation(1)
    assert (rechecked.version, declined.state) == (layer.version, "submitted")
    assert declined.version < layer.version


def test_leaving_frees_the_tasks_that_were_not_touched(page_as):
    desk = Desk.open(page_as, "in Oslo", "in Riga", annotators=1)
    desk.mark(3, 7, "2")
    desk.annotation()
    desk.has_the_next_task()
    desk.page.goto("/")
    ending = Annotation.objects.filter(leased_until__lte=timezone.now() + 6 * queue.GRACE)
    wait_for(ending.exists)
    assert ending.get().task.document.text == "in Riga"
