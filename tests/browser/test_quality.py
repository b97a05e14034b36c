from playwright.sync_api import expect

from annotation.domain.quality import suspicions
from annotation.domain.quality.suspicions import Found
from annotation.models import Role
from tagging.spans import Span
from tests.browser.accessibility import serious_findings
from tests.building import add, member, records_of, run_jobs
from tests.quality import marked, one_odd_oslo, span

HOME = "/p/notes/entities/quality/"


def test_figures_arrive_without_a_reload_and_open_their_examples(layer, page_as):
    run_jobs(routines=True)
    page = page_as(member(layer, "judge", Role.ADJUDICATOR), HOME)
    expect(page.get_by_text("Agreement is not defined")).to_be_visible()
    both, one = [span(0, 4), span(5, 8, "PER")], [span(0, 4)]
    add(layer, *(marked(f"Oslo Ada {n}", a=both, b=one) for n in range(30)))
    run_jobs(routines=True)
    expect(page.locator(".headline b")).to_have_text("66.7")
    assert serious_findings(page) == []
    page.get_by_role("link", name="30 (100%)").click()
    expect(page.locator(".example")).to_have_count(25)
    page.get_by_role("button", name="More examples").click()
    expect(page.locator(".example")).to_have_count(30)


def test_a_suspected_error_is_fixed_undone_and_dismissed_with_single_keys(layer, page_as):
    add(layer, *one_odd_oslo())
    page = page_as(member(layer, "judge", Role.ADJUDICATOR), HOME + "suspicions/")
    page.get_by_role("button", name="Look again").click()
    expect(page.get_by_text("waiting for a worker")).to_be_visible()
    run_jobs()
    reason, empty = (
        page.get_by_text("is marked PER here"),
        page.get_by_text("No error is suspected"),
    )
    expect(reason).to_be_visible()
    page.keyboard.press("Enter")
    expect(empty).to_be_visible()
    assert records_of(layer)[-1].spans == [Span(3, 7, "LOC")]
    page.keyboard.press("z")
    expect(reason).to_be_visible()
    page.keyboard.press("2")
    expect(empty).to_be_visible()
    assert records_of(layer)[-1].spans == [Span(3, 7, "PER")]


def test_shift_settles_the_alike_suspected_errors_too(layer, page_as):
    add(layer, *({"text": f"in Oslo {n}", "spans": [span(3, 7, "PER")]} for n in range(3)))
    wrong, right = [Span(3, 7, "PER")], [Span(3, 7, "LOC")]
    found = [Found(task.id, "Oslo", 3, 7, wrong, right, 0.9, "Odd.") for task in layer.tasks.all()]
    suspicions.replace(layer, "tagger", found)
    page = page_as(member(layer, "judge", Role.ADJUDICATOR), HOME + "suspicions/")
    expect(page.locator("#alike")).to_contain_text("2 more open suspected errors")
    page.keyboard.press("Shift+Enter")
    expect(page.locator("dialog mark.span")).to_have_text(["Oslo"] * 2)
    page.keyboard.press("Enter")
    expect(page.get_by_text("No error is suspected")).to_be_visible()
    assert [record.spans for record in records_of(layer)] == [right] * 3
