"""Whatever the text, what is selected is what is stored."""

from playwright.sync_api import expect
from pytest import approx

from annotation.domain.setup import labels
from tests.browser.desk import Desk
from tests.building import make_layer

HEBREW = "\u05d0\u05e0\u05d9 \u05d3\u05df \u05e4\u05d4"
TEXTS = [
    ("\U0001f600 Mira left", [(2, 6)]),
    ("\U0001f469\u200d\U0001f4bb Mira", [(4, 8)]),
    ("Hi\r\nOslo\nRiga", [(4, 8), (9, 13)]),
    ("  Oslo waits ", [(2, 6)]),
    ("Port   Vila\tis far", [(0, 11)]),
    ("Rene\u0301. Oslo", [(0, 5), (7, 11)]),
    ("東京大阪へ", [(0, 2), (2, 4)]),
    ("<span>Ada</span> &amp; Bo", [(6, 9), (23, 25)]),
    ("in Oslo", [(3, 7)]),
    ("Ada met Bo", [(0, 3), (8, 10)]),
    ("One\n\n\n \tTwo \U0001f600\r\n\r\nThree\u00a0Oslo", [(8, 11), (23, 27)]),
]


def test_offsets_are_code_points_of_the_text_as_it_was_given(page_as):
    desk = Desk.open(page_as, *(text for text, _ in TEXTS))
    for text, ranges in TEXTS:
        desk.shows(text)
        for start, end in ranges:
            desk.mark(start, end, "2")
        assert desk.drawn() == [(text[start:end], "LOC") for start, end in ranges]
        desk.press("Enter")
    for number, (_, ranges) in enumerate(TEXTS):
        assert desk.saved(number) == [(start, end, "LOC") for start, end in ranges]


def test_whitespace_takes_up_room_and_a_selection_sheds_it(page_as):
    desk = Desk.open(page_as, "Port   Vila is\n\nfar\raway")
    one, three = (desk.point(b, 0)[0] - desk.point(a, 0)[0] for a, b in [(11, 12), (4, 7)])
    assert round(three / one) == 3
    assert desk.point(13)[1] < desk.point(16)[1] < desk.point(20)[1]
    desk.mark(4, 12, "2", holding="Alt")
    assert desk.saved() == [(7, 11, "LOC")]


def test_right_to_left_words_keep_their_order_and_the_arrows_follow_it(page_as):
    desk = Desk.open(page_as, HEBREW, f"Ada met {HEBREW} in Oslo")
    desk.mark(4, 6, "1", leftward=True)
    assert desk.drawn() == [(HEBREW[4:6], "PER")]
    assert desk.point(0)[0] > desk.point(4)[0] > desk.point(7)[0]
    desk.press("ArrowLeft", "2", "Enter")
    desk.shows(f"Ada met {HEBREW} in Oslo")
    desk.mark(12, 14, "1", leftward=True)
    assert desk.point(0)[0] < desk.point(15)[0] < desk.point(12)[0] < desk.point(8)[0]
    assert desk.saved(0) == [(4, 6, "PER"), (7, 9, "LOC")]
    assert desk.saved(1) == [(12, 14, "PER")]


def test_a_drag_across_lines_in_either_direction_is_one_span(page_as):
    long = "word " * 40
    desk = Desk.open(page_as, "Ada\nBerg, hi", long)
    for backward in (False, True):
        desk.mark(0, 8, "1", backward=backward)
        assert desk.drawn() == [("Ada\nBerg", "PER")]
        assert desk.saved() == [(0, 8, "PER")]
        desk.press("Backspace")
    desk.press("Enter")
    desk.shows(long)
    wrap = next(at for at in range(0, 200, 5) if desk.point(at)[1] > desk.point(0)[1])
    desk.mark(wrap - 5, wrap + 4, "1", backward=True)
    assert desk.saved(1) == [(wrap - 5, wrap + 4, "PER")]


def test_a_drag_that_leaves_the_text_stops_at_its_end(page_as):
    desk = Desk.open(page_as, "in Oslo")
    x, y = desk.point(3, 0.1)
    desk.move((x, y), (x + 1000, y + 200))
    desk.press("2")
    assert desk.saved() == [(3, 7, "LOC")]


def test_names_that_look_like_markup_stay_text(page_as):
    layer = make_layer(names=())
    labels.add_labels(layer=layer, names=["<img src=x>"])
    desk = Desk.open(page_as, {"id": "<b>one</b>", "text": "<i>Ada</i>"}, layer=layer)
    desk.mark(3, 6, "1")
    assert desk.drawn() == [("Ada", "<img src=x>")]
    expect(desk.page.locator("#about")).to_have_text("<b>one</b>")
    expect(desk.page.locator("main :is(img, i)")).to_have_count(0)


def test_a_long_document_marks_in_place_and_finds_and_jumps(page_as):
    desk = Desk.open(page_as, "Ada met Bo. " * 2000)
    desk.mark(0, 3, "1")
    desk.press("e")
    assert "1,999 other occurrences" in desk.last_said()
    desk.press("Shift+Tab")
    last = desk.text.locator("mark").last
    expect(last).to_be_in_viewport()
    expect(last).to_contain_class("current")

    place = desk.point(23990)
    desk.text.locator("mark").first.evaluate("mark => (mark.untouched = true)")
    desk.mark(23996, 23998, "2")
    assert desk.point(23990) == approx(place, abs=1)
    assert desk.text.locator("mark").first.evaluate("mark => mark.untouched")
    assert desk.saved()[-2:] == [(23988, 23991, "PER"), (23996, 23998, "LOC")]

    desk.press("Control+f")
    desk.page.keyboard.type("MET bo")
    expect(desk.page.locator("#find output")).to_have_text("1 of 2,000")
    desk.press("Enter", "Escape", "3")
    expect(desk.text.locator("mark.current")).to_be_in_viewport()
    assert (16, 22, "ORG") in desk.saved()
