"""No work is ever lost."""

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotation.domain.identity import people
from annotation.models import Action, Annotation
from tests.browser.desk import Desk
from tests.browser.network import intercept
from tests.building import PASSWORD
from tests.installation import wait_for

SAVES = "**/api/v1/annotations/*"
OSLO = [(3, 7, "LOC")]


def second_tab(desk):
    page = desk.page.context.new_page()
    page.goto(desk.page.url)
    return Desk(page, desk.layer, desk.user)


def test_a_stale_tab_is_shown_the_clash_and_can_keep_both(page_as):
    first = Desk.open(page_as, "Ada met Bo")
    stale = second_tab(first)
    first.mark(0, 3, "1")
    assert first.saved() == [(0, 3, "PER")]
    stale.mark(8, 10, "1")
    expect(stale.page.get_by_role("region", name="Only in this tab")).to_contain_text("Bo")
    expect(stale.page.get_by_role("region", name="Only in the saved")).to_contain_text("Ada")
    stale.press("Escape")
    expect(stale.state).to_have_text("Not saved")
    assert stale.drawn() == [("Bo", "PER")]
    assert first.saved() == [(0, 3, "PER")]

    stale.page.get_by_role("button", name="Compare").click()
    stale.press("Enter")
    assert stale.saved() == [(0, 3, "PER"), (8, 10, "PER")]

    first.press("3", "Enter")  # now this one is stale, and its submission must not win either
    first.page.get_by_role("button", name="Keep the saved version").click()
    assert first.saved() == [(0, 3, "PER"), (8, 10, "PER")]


def test_a_lapsed_login_is_not_success_and_the_work_follows_the_next_one(page_as):
    desk = Desk.open(page_as, "in Oslo")
    Session.objects.all().delete()
    desk.mark(3, 7, "2")
    expect(desk.state).to_have_text("Not saved")
    with desk.page.context.expect_page() as opened:
        desk.page.get_by_role("link", name="Sign in").click()
    login = opened.value
    login.locator("[name=username]").fill(desk.user.get_username())
    login.locator("[name=password]").fill(PASSWORD)
    login.keyboard.press("Enter")
    assert desk.saved() == OSLO
    expect(desk.page.locator("#problem")).to_be_hidden()


def test_work_done_offline_warns_on_leaving_and_outlives_the_tab(page_as):
    desk = Desk.open(page_as, "in Oslo")
    context, url = desk.page.context, desk.page.url
    context.set_offline(True)
    desk.mark(3, 7, "2")
    expect(desk.state).to_have_text("Not saved")
    with desk.page.expect_event("dialog") as warning:
        desk.page.close(run_before_unload=True)
    assert warning.value.type == "beforeunload"
    with desk.page.expect_event("close"):
        warning.value.accept()
    assert Annotation.objects.get().revision == 0

    context.set_offline(False)
    page = context.new_page()
    page.goto(url)
    again = Desk(page, desk.layer, desk.user)
    assert again.drawn() == [("Oslo", "LOC")]
    assert again.saved() == OSLO
    assert page.evaluate("localStorage.length") == 0


def test_unsent_work_outranks_the_task_that_comes_with_the_page(page_as):
    desk = Desk.open(page_as, "in Oslo")
    intercept(desk.page, SAVES, lambda route: route.abort())
    desk.mark(3, 7, "2")
    expect(desk.state).to_have_text("Not saved")
    page = desk.page.context.new_page()
    page.goto(f"{desk.page.url}?annotation={Annotation.objects.get().id}")
    again = Desk(page, desk.layer, desk.user)
    assert again.drawn() == [("Oslo", "LOC")]
    again.mark(0, 2, "1")
    assert again.saved() == [(0, 2, "PER"), *OSLO]


def test_a_save_whose_answer_was_lost_counts_once(page_as):
    desk = Desk.open(page_as, "in Oslo")
    losing = [True]
    intercept(
        desk.page,
        SAVES,
        lambda route: (route.fetch(), route.abort()) if losing else route.continue_(),
    )
    desk.mark(3, 7, "2")
    expect(desk.page.locator("#problem")).to_contain_text("There is no connection.")
    assert Annotation.objects.get().revision == 1
    desk.mark(0, 2, "1")
    losing.clear()
    assert desk.saved() == [(0, 2, "PER"), *OSLO]
    assert Action.objects.filter(verb="draft:saved").count() == 2


def test_the_next_task_needs_no_answer_and_gets_none_of_this_ones_spans(page_as):
    desk = Desk.open(page_as, "in Oslo", "in Riga", "in Bonn")
    desk.has_the_next_task()
    held = []
    intercept(desk.page, SAVES, lambda route: held.append(route), times=1)
    desk.mark(3, 7, "2")
    desk.press("Enter")
    desk.shows("in Riga")
    assert desk.drawn() == []
    wait_for(lambda: desk.page.wait_for_timeout(20) or held)
    held[0].continue_()
    assert (desk.saved(0), desk.saved(1)) == (OSLO, [])
    assert [desk.annotation(number).state for number in (0, 1)] == ["submitted", "draft"]


def test_a_refused_save_says_why_and_keeps_the_work(page_as):
    desk = Desk.open(page_as, "in Oslo")
    desk.layer.labels.filter(name="LOC").update(retired=True)
    desk.mark(3, 7, "2")
    expect(desk.page.locator("#problem")).to_contain_text("has a label that is retired")
    assert desk.drawn() == [("Oslo", "LOC")]
    desk.press("3")
    assert desk.saved() == [(3, 7, "ORG")]


def test_someone_else_in_the_same_browser_neither_sees_nor_sends_the_work(page_as):
    desk = Desk.open(page_as, "in Oslo")
    intercept(desk.page, SAVES, lambda route: route.abort())
    desk.mark(3, 7, "2")
    expect(desk.state).to_have_text("Not saved")
    other = Desk.open(page_as, layer=desk.layer, user=people.add_user(name="a2", admin=True))
    desk.page.context.add_cookies(other.page.context.cookies())
    shared = second_tab(desk)
    assert shared.drawn() == []
    expect(shared.state).to_have_text("Saved")
    assert shared.page.evaluate("localStorage.length") == 1


def test_work_goes_on_through_a_restart_of_the_server(installation, new_page, tmp_path):
    (tmp_path / "notes.jsonl").write_text(
        '{"text": "in Oslo"}\n{"text": "Riga", "spans": [{"start": 0, "end": 4, "label": "LOC"}]}'
    )
    installation.run("import", "notes", tmp_path / "notes.jsonl")
    installation.run("user", "add", "a1", "--admin", "--password-stdin", stdin=PASSWORD)
    url = installation.serve()
    page = new_page()
    page.goto(f"{url}/p/notes/entities/annotate/")
    page.locator("[name=username]").fill("a1")
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    desk = Desk(page, None, None)
    desk.has_the_next_task()
    for process in installation.processes:
        process.terminate()
        process.wait()

    desk.mark(3, 7, "1")
    desk.press("Enter")
    expect(desk.state).to_have_text("Not saved")
    installation.serve(url.rpartition(":")[2])
    expect(page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert b"in\tO\nOslo\tB-LOC\n" in installation.run("export", "notes", "-o", "-").stdout
