"""Unknowns, values, suggestions and token layers."""

from playwright.sync_api import expect

from annotation.models import Task
from tagging.spans import Span
from tests.browser.desk import Desk
from tests.browser.network import intercept
from tests.building import make_layer

DATES = {"text": "Renewed 18 June, due next Friday or 03/04.", "time": "2026-06-19"}
SUGGESTED = {
    "text": "Ada met Bo in Port Vila near Riga",
    "spans": [
        {"start": 0, "end": 3, "label": "PER", "confidence": 0.99},
        {"start": 8, "end": 10, "label": "LOC", "confidence": 0.6},
        {"start": 14, "end": 18, "label": "LOC", "confidence": 0.8},
        {"start": 29, "end": 33, "label": "ORG", "confidence": 0.5},
    ],
}
TAGGED = {
    "text": "Time flies like an arrow",
    "spans": [
        {"start": 0, "end": 4, "label": "NOUN", "confidence": 0.95},
        {"start": 5, "end": 10, "label": "NOUN", "confidence": 0.6},
        {"start": 11, "end": 15, "label": "VERB", "confidence": 0.4},
        {"start": 16, "end": 18, "label": "DET", "confidence": 0.99},
    ],
}


def layer_with_values():
    layer = make_layer(names=("DATE", "SYMPTOM", "AMOUNT"))
    negated = {"name": "negated", "kind": "choice", "choices": ["no", "yes"], "default": "no"}
    inherited = {"name": "constructor", "kind": "text"}  # as every JavaScript object has one
    layer.labels.filter(name="DATE").update(value_kind="date", description="Leave out “on”.")
    layer.labels.filter(name="AMOUNT").update(value_kind="number")
    layer.labels.filter(name="SYMPTOM").update(attributes=[negated, inherited])
    return layer


def test_a_plain_date_is_offered_and_the_others_stay_unknown_until_someone_says(page_as):
    desk = Desk.open(page_as, DATES, layer=layer_with_values())
    value = desk.page.locator("#inspector [name=value]")
    desk.mark(8, 15, "1")
    expect(value).to_have_value("2026-06-18")
    expect(desk.page.locator("#label-guideline")).to_contain_text("Leave out “on”.")
    desk.mark(36, 41, "1")
    desk.mark(21, 32, "1")
    expect(desk.text.locator("mark[data-label='DATE · ?']")).to_have_count(2)
    assert [span.value for span in desk.spans()] == ["2026-06-18", None, None]

    desk.press("v")
    desk.page.keyboard.type("06262026\n")
    desk.press("Shift+Tab", "Shift+V")
    assert desk.spans() == [
        Span(8, 15, "DATE", value_unknown=True),
        Span(21, 32, "DATE", value="2026-06-26"),
        Span(36, 41, "DATE", value_unknown=True),
    ]


def test_a_value_is_offered_even_if_the_task_is_submitted_first(page_as):
    desk = Desk.open(page_as, DATES, layer=layer_with_values())
    intercept(desk.page, "**/values", lambda route: route.abort())
    desk.mark(8, 15, "1")
    desk.press("Enter")
    assert desk.spans() == [Span(8, 15, "DATE", value="2026-06-18")]


def test_attributes_unsure_comments_and_flags_are_saved(page_as):
    desk = Desk.open(page_as, "No fever in Washington, a dozen times", layer=layer_with_values())
    desk.mark(3, 8, "2")
    negated = desk.page.get_by_label("negated")
    expect(negated).to_have_value("no")
    desk.press("v", "y", "Tab", "Tab")
    expect(desk.page.get_by_label("constructor")).to_have_value("")
    desk.page.keyboard.type("See “no”")
    desk.mark(12, 22, "u")  # the comment is kept though it was never confirmed
    desk.mark(24, 31, "3")
    desk.press("v", "1", "2", "Enter", "Shift+C")
    desk.page.keyboard.type("Cut off?\n")
    expect(desk.page.locator("#remarks")).to_have_text("Flagged: Cut off?")
    desk.press("Enter")
    assert desk.spans() == [
        Span(3, 8, "SYMPTOM", attributes={"negated": "yes"}, comment="See “no”"),
        Span(12, 22, None, unknown=True),
        Span(24, 31, "AMOUNT", value=12),
    ]
    assert desk.annotation().note == "Cut off?"
    assert Task.objects.get().flagged


def test_a_suggestion_is_accepted_fixed_or_rejected_and_stays_so(page_as):
    desk = Desk.open(page_as, SUGGESTED, use="suggestions")
    assert desk.drawn() == []
    assert desk.drawn(".suggestion")[0] == ("Ada", "PER 99%")
    desk.press("Tab", "a", "1", "Tab", "Shift+ArrowRight", "Tab", "Backspace")
    assert desk.saved() == [(0, 3, "PER"), (8, 10, "PER"), (14, 23, "LOC")]
    assert all(span.origin for span in desk.spans())
    desk.click(1)
    desk.press("Backspace")
    assert len(desk.saved()) == 2
    desk.page.reload()
    desk.shows(SUGGESTED["text"])
    assert desk.drawn(".suggestion") == []


def test_submitting_never_takes_or_drops_a_suggestion_unasked(page_as):
    second = SUGGESTED | {"text": SUGGESTED["text"] + "!"}
    desk = Desk.open(page_as, SUGGESTED, second, use="suggestions")
    dialog = desk.page.get_by_role("dialog", name="4 suggestions not reviewed")
    desk.press("Enter")
    expect(dialog).to_be_visible()
    desk.press("Escape")
    assert desk.annotation().state == "draft"
    desk.press("Enter", "Enter")
    desk.shows(second["text"])
    desk.press("Shift+Enter")  # one key for a document whose suggestions are right
    expect(desk.page.get_by_text("Nothing is waiting for you")).to_be_visible()
    assert [desk.annotation(number).state for number in (0, 1)] == ["submitted"] * 2
    assert [len(desk.saved(number)) for number in (0, 1)] == [0, 4]


def test_occurrences_on_a_token_layer_are_single_tokens(page_as):
    layer = make_layer(name="pos", kind="tokens", names=("NOUN",))
    layer.labels.update(key="1")
    tokens = [[0, 3], [4, 5], [5, 6], [6, 7], [8, 11]]
    desk = Desk.open(page_as, {"text": "a-b a-b a-b", "tokens": tokens}, layer=layer)
    desk.press("1", "ArrowLeft", "e")
    assert desk.saved() == [(0, 3, "NOUN"), (8, 11, "NOUN")]


def test_a_token_layer_goes_to_doubtful_words_first_and_takes_one_key_a_tag(page_as):
    layer = make_layer(name="pos", kind="tokens", names=("NOUN", "VERB", "ADP", "DET", "X"))
    layer.labels.update(key="")
    for name, key in [("NOUN", "1"), ("VERB", "2"), ("ADP", "a")]:
        layer.labels.filter(name=name).update(key=key)
    desk = Desk.open(page_as, TAGGED, layer=layer, use="suggestions")
    assert desk.drawn(".doubtful") == [("flies", "NOUN"), ("like", "VERB")]
    word = desk.text.locator("mark").first.bounding_box()
    assert word["y"] + word["height"] - desk.point(0)[1] > 25  # its tag is under it

    assert desk.drawn(".current") == [("like", "VERB")]
    desk.press("a")
    assert desk.drawn(".current") == [("an", "DET")]
    desk.press("Tab", "2", "Tab")
    assert desk.drawn(".current") == [("Time", "NOUN")]
    desk.press("Space")
    assert desk.drawn(".suggestion") == [("an", "DET")]
    desk.press("Shift+Enter")
    expect(desk.page.get_by_role("dialog")).to_contain_text("1 word without a tag")
    desk.press("Escape")
    desk.click(21)
    desk.press("Shift+X")
    assert desk.drawn()[-1] == ("arrow", "X")
    desk.press("1", "Enter")
    assert [label for *_, label in desk.saved()] == ["NOUN", "VERB", "ADP", "DET", "NOUN"]
    assert desk.annotation().state == "submitted"


def test_a_long_token_layer_draws_the_tags_that_a_key_or_a_scroll_brings_near(page_as):
    layer = make_layer(name="pos", kind="tokens", names=("NOUN", "VERB"))
    layer.labels.filter(name="VERB").update(key="2")
    text = "Time flies. " * 2000 + "Go"
    tags = [{"start": at, "end": at + 4, "label": "NOUN"} for at in range(0, 24_000, 12)]
    desk = Desk.open(page_as, {"text": text, "spans": tags}, layer=layer, use="suggestions")
    desk.shows(text)
    assert desk.text.locator("mark").count() < 3000

    desk.press("Shift+A", "Shift+Tab", "ArrowRight", "2")
    assert desk.drawn()[-3:] == [("Time", "NOUN"), ("Time", "NOUN"), ("flies", "VERB")]
    middle = desk.text.locator(".section").nth(4)
    middle.evaluate("section => section.scrollIntoView()")
    expect(middle.locator("mark").first).to_have_attribute("data-label", "NOUN")
    desk.shows(text)
    assert desk.saved()[-2:] == [(23_988, 23_992, "NOUN"), (23_993, 23_998, "VERB")]
