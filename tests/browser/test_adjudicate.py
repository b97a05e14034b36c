"""The queue and the whole document, with real keys."""

import pytest
from playwright.sync_api import expect

from annotation.models import Decision, Task
from tests.browser.accessibility import serious_findings
from tests.browser.network import intercept
from tests.building import add, make_layer
from tests.disputes import ADA, BO, Judge, add_alike, gold_of, marked, span
from tests.installation import wait_for

QUEUE = "/p/notes/entities/adjudicate/?order=document"


@pytest.fixture
def layer(transactional_db):
    return make_layer()


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def shows(page, document):
    expect(page.locator("#about")).to_contain_text(document)


def eventually(page, condition):
    wait_for(lambda: page.wait_for_timeout(20) or condition())


def open_queue(page_as, layer):
    judge = Judge(layer)
    page = page_as(judge.user, QUEUE)
    expect(page.locator(".choice").first).to_be_visible()
    return judge, page


def test_each_key_gives_its_answer_at_the_right_offsets(layer, page_as):
    text, at = "\U0001f600 go\r\n" * 40 + "Ada Berg left", 240
    short, long = [span(at, at + 3)], [span(at, at + 8)]
    add(layer, *(marked(text, id=f"n{n}", a=short, b=short, c=long) for n in range(6)))
    _, page = open_queue(page_as, layer)
    expect(page.locator(".choice.proposed")).to_contain_text("a, b")
    assert serious_findings(page) == []
    press(page, "h")
    expect(page.locator(".choice.proposed")).to_contain_text("2 annotators")
    press(page, "s Enter 2 n z c")
    page.keyboard.type("not a name 2")
    press(page, "Enter n u e 2 Shift+ArrowRight Shift+ArrowRight Enter")
    shows(page, "n0")
    expect(page.locator("#tally")).to_have_text("5 of 6 settled")
    eventually(page, lambda: gold_of(layer)[5])
    assert [[found[:2] for found in task] for task in gold_of(layer)] == [
        [],
        [("Ada", "PER")],
        [("Ada Berg", "PER")],
        [],
        [("Ada Berg", None)],
        [("Ada Berg left", "LOC")],
    ]
    assert Decision.objects.exclude(reason="").get().reason == "not a name 2"

    page.reload()
    expect(page.locator("#last")).to_contain_text("LOC")
    press(page, "z")
    shows(page, "n5")
    assert gold_of(layer)[5] == []


def test_shift_shows_the_alike_conflicts_before_settling_them(layer, page_as):
    add_alike(layer, 4)
    _, page = open_queue(page_as, layer)
    expect(page.locator("#alike")).to_contain_text("3 more open conflicts")
    press(page, "Shift+Digit1")
    expect(page.locator("dialog mark.span")).to_have_text(["Bo"] * 3)
    assert not Decision.objects.exists()
    page.get_by_role("checkbox").nth(1).click()
    expect(page.locator(".alike-list")).to_be_focused()
    press(page, "Enter")
    shows(page, "n2")
    eventually(page, lambda: Decision.objects.count() == 3)
    expect(page.locator("#before")).to_contain_text("3 times")
    press(page, "Enter")
    expect(page.get_by_text("No conflict is waiting")).to_be_visible()


def test_a_decision_that_cannot_be_saved_is_never_lost_silently(layer, page_as):
    add_alike(layer, 3)
    _, page = open_queue(page_as, layer)
    page.context.set_offline(True)
    press(page, "Enter Enter")
    shows(page, "n2")
    expect(page.get_by_role("alert")).to_contain_text("Not saved yet: 2 changes")
    add(layer, marked(id="n1", c=[ADA, span(8, 10, "LOC")]))
    page.context.set_offline(False)
    expect(page.get_by_role("alert")).to_contain_text(
        "“Bo” was not saved. Its readings have changed"
    )
    assert [len(task) for task in gold_of(layer)] == [2, 1, 1]
    expect(page.locator("#coming")).to_contain_text("label")


def test_a_decision_is_counted_once_while_it_or_its_undo_is_on_its_way(layer, page_as):
    add_alike(layer, 20)
    _, page = open_queue(page_as, layer)
    tally, held = page.locator("#tally"), []
    for calls in ("**/decision", "**/steps/*"):
        intercept(page, calls, lambda route: held.append(route))
    press(page, "Enter")
    eventually(page, lambda: held)
    [decision] = held
    answer = decision.fetch()  # the server has it, and the page has not heard so
    add(layer, marked(id="n2", c=[ADA, span(8, 10, "LOC")]))
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")  # it asks for a hand
    expect(page.locator("#coming")).to_contain_text("label")
    assert tally.text_content() == "1 of 20 settled"
    add(layer, marked(id="last", a=[ADA, BO], b=[ADA]))
    decision.fulfill(response=answer)
    expect(tally).to_have_text("1 of 21 settled")
    press(page, "z")
    expect(tally).to_have_text("0 of 21 settled")
    eventually(page, lambda: held[1:])
    held[1].continue_()
    eventually(page, Decision.objects.filter(undone=True).exists)


def test_decisions_and_undos_that_were_not_sent_outlive_the_page(layer, page_as):
    add_alike(layer, 3)
    _, page = open_queue(page_as, layer)
    press(page, "Enter")
    eventually(page, Decision.objects.exists)
    intercept(page, "**/api/**", lambda route: route.abort())
    press(page, "z n u n z")
    page.on("dialog", lambda warning: warning.accept())
    page.goto("about:blank")
    page.unroute_all()
    assert [decision.undone for decision in Decision.objects.all()] == [False]
    page.go_back()
    shows(page, "n2")
    expect(page.locator("#tally")).to_have_text("2 of 3 settled")
    assert [[found[:2] for found in task[1:]] for task in gold_of(layer)] == [
        [],
        [("Bo", None)],
        [],
    ]


def test_a_decision_outlives_a_tab_that_ends_without_a_word(layer, page_as):
    add_alike(layer, 2)
    _, page = open_queue(page_as, layer)
    intercept(page, "**/api/**", lambda route: route.abort())
    press(page, "u")
    expect(page.get_by_role("alert")).to_contain_text("Not saved yet: 1 change")
    after = page.context.new_page()  # the first is never told that it is closing, as in a crash
    after.goto(QUEUE)
    expect(after.locator("#tally")).to_have_text("1 of 2 settled")
    assert [found[:2] for found in gold_of(layer)[0][1:]] == [("Bo", None)]
    assert after.evaluate("Object.keys(localStorage).filter((key) => /unsent/.test(key))") == []


def test_the_whole_document_keeps_names_hidden_and_calls_gold_unknown(layer, page_as):
    add_alike(layer, 1)
    _, page = open_queue(page_as, layer)
    press(page, "h d")
    expect(page.locator("#layers h2").first).to_have_text("Annotator 1")
    expect(page.locator("#labels")).to_contain_text("Unknown")
    press(page, "u")
    expect(page.locator("#gold .unsure")).to_have_attribute("data-label", "unknown")


def test_the_whole_document_is_one_key_away_and_its_gold_can_be_edited(layer, page_as):
    add_alike(layer, 2)
    _, page = open_queue(page_as, layer)
    press(page, "s d")
    expect(page.get_by_role("heading", level=1)).to_have_text("n1")
    expect(page.get_by_role("region", name="a", exact=True).locator("mark")).to_have_text(
        ["Ada", "Bo"]
    )
    press(page, "3")
    page.locator("#gold mark").first.click()
    expect(page.locator("#origin")).to_contain_text("Agreed by a, b.")
    press(page, "Backspace")
    expect(page.locator("#history")).to_contain_text("− “Ada” PER")
    expect(page.locator("#state")).to_have_text("Finished")
    assert gold_of(layer)[1] == [("Bo", "ORG", "decided")]
    assert serious_findings(page) == []
    page.locator("#history").get_by_role("button", name="Undo").first.click()
    expect(page.locator("#gold mark")).to_have_text(["Ada", "Bo"])
    press(page, "d")
    shows(page, "n0")


def test_reviews_take_one_key_each_and_work_can_be_sent_back(layer, page_as):
    judge = Judge(layer)
    add(layer, *(marked(id=f"n{n}", judge=[BO], b=[BO]) for n in range(2)))
    Task.objects.update(review=True, state="review")
    page = page_as(judge.user, "/p/notes/entities/adjudicate/review/")
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.locator("#approve")).to_be_visible()
    press(page, "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("n1")
    page.get_by_role("region", name="judge").get_by_role("button", name="Send back").click()
    page.keyboard.type("Ada too")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Sent back: “Ada too”")).to_be_visible()
    assert list(Task.objects.order_by("id").values_list("state", flat=True)) == ["done", "open"]
