"""Marking by mouse, by touch and by keyboard, under the layer's rules."""

from playwright.sync_api import expect

from tests.browser.desk import Desk
from tests.building import make_layer

NOTE = "Ada Berg met Bo in Port Vila, then Bo left."
TABLET = {"has_touch": True, "is_mobile": True, "viewport": {"width": 820, "height": 1100}}
TWO_FRAMES = "new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))"


def knob(desk, edge):
    box = desk.page.locator(f".handle.{edge}").evaluate("e => e.getBoundingClientRect().toJSON()")
    return box["left"], box["top"] - 5 if edge == "start" else box["bottom"] + 5


def test_a_selection_snaps_to_tokens_unless_alt_is_held(page_as):
    desk = Desk.open(page_as, "Ada Berg has ref4471x")
    desk.mark(1, 6, "1")
    desk.mark(16, 20, "3", holding="Alt")
    assert desk.saved() == [(0, 8, "PER"), (16, 20, "ORG")]


def test_an_armed_label_takes_one_action_a_span(page_as):
    desk = Desk.open(page_as, NOTE)
    desk.press("1")
    expect(desk.page.get_by_role("button", name="PER", pressed=True)).to_be_visible()
    desk.drag(0, 8)
    desk.click(13, count=2)
    desk.press("2")  # arms another, and leaves the span that was just drawn alone
    desk.drag(19, 28)
    desk.press("Escape", "Escape")
    desk.drag(35, 37)
    assert desk.saved() == [(0, 8, "PER"), (13, 15, "PER"), (19, 28, "LOC")]


def test_relabel_resize_remove_undo_and_redo(page_as):
    desk = Desk.open(page_as, NOTE)
    desk.mark(19, 23, "1")
    desk.page.get_by_role("button", name="2 LOC").click()
    x, y = knob(desk, "end")
    desk.move((x, y), (desk.point(26)[0], y))
    assert desk.drawn() == [("Port Vila", "LOC")]
    x, y = knob(desk, "start")
    desk.move((x, y), (desk.point(25)[0], y))
    desk.press("Backspace")
    assert desk.drawn() == []
    for expected in [("Vila", "LOC"), ("Port Vila", "LOC"), ("Port", "LOC"), ("Port", "PER")]:
        desk.press("Control+z")
        assert desk.drawn() == [expected]
    desk.press("Control+Shift+z", "Control+Shift+z")
    assert desk.saved() == [(19, 28, "LOC")]


def test_no_mouse_is_needed(page_as):
    desk = Desk.open(page_as, NOTE + "\nRiga waits for Bonn.")
    desk.press("ArrowRight", "Shift+ArrowRight", "1")
    desk.press("ArrowRight", "ArrowRight", "1", "e")
    assert desk.last_said() == "Marked 1 other occurrence of “Bo”."
    desk.press(*["ArrowRight"] * 3, "Shift+ArrowLeft", "2")
    desk.press("Shift+ArrowRight", "Shift+ArrowRight", "Control+Shift+ArrowRight")
    assert ("Vila, then", "LOC") in desk.drawn()
    desk.press("Shift+ArrowRight")
    assert "“Bo” is in the way" in desk.last_said()
    desk.press("Shift+ArrowLeft", "Shift+ArrowLeft", "Alt+Shift+ArrowLeft")
    desk.press("Tab", "Tab", "Shift+ArrowLeft", "ArrowDown", "3")
    assert desk.drawn() == [
        ("Ada", "PER"),
        ("Bo", "PER"),
        ("Vil", "LOC"),
        ("Bo", "PER"),
        ("Riga", "ORG"),
    ]
    desk.press("Escape", "Escape", "Tab")
    assert desk.page.evaluate("document.activeElement.closest('aside') !== null")


def test_a_finger_taps_drags_and_resizes(page_as):
    desk = Desk.open(page_as, NOTE, page=TABLET)
    screen = desk.page.context.new_cdp_session(desk.page)

    def swipe(source, target):
        middle = [(a + b) / 2 for a, b in zip(source, target, strict=True)]
        for kind, (x, y) in [("touchStart", source), ("touchMove", middle), ("touchMove", target)]:
            screen.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        desk.page.wait_for_timeout(200)  # or it is a fling, and the next tap only stops that
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def comes_to_mark(*quotes):
        """A gesture takes effect after the call that made it, and may move what comes next."""
        expect(desk.text.locator("mark")).to_have_text(list(quotes))
        desk.page.evaluate(TWO_FRAMES)

    desk.page.touchscreen.tap(*desk.point(1))
    desk.page.get_by_role("button", name="1 PER").tap()
    comes_to_mark("Ada")
    x, y = knob(desk, "end")
    swipe((x, y), (desk.point(7)[0], y))
    comes_to_mark("Ada Berg")
    swipe(desk.point(20), desk.point(27))
    desk.page.get_by_role("button", name="2 LOC").tap()
    comes_to_mark("Ada Berg", "Port Vila")
    desk.page.touchscreen.tap(*desk.point(1))
    desk.page.get_by_role("button", name="Remove").tap()
    expect(desk.text.locator("mark")).to_have_count(1)
    assert desk.saved() == [(19, 28, "LOC")]


def test_the_rules_apply_as_you_mark_and_say_why(page_as):
    rules = {"snap": True, "edge_punctuation": False, "merge_adjacent": True}
    desk = Desk.open(page_as, NOTE, **rules)
    desk.mark(1, 3, "1", holding="Alt")
    assert "snap to tokens" in desk.last_said()
    desk.mark(4, 8, "1")
    assert "merges neighbours" in desk.last_said()
    desk.mark(24, 29, "2")
    assert "punctuation" in desk.last_said()
    assert desk.drawn() == [("Ada Berg", "PER"), ("Vila", "LOC")]
    desk.mark(19, 28, "3")
    assert "Replaced “Vila”: this layer allows no overlaps" in desk.last_said()
    assert desk.saved() == [(0, 8, "PER"), (19, 28, "ORG")]


def test_nested_and_crossing_spans_can_each_be_picked(page_as):
    desk = Desk.open(page_as, "Bank of Riga shares", overlap=True)
    quote = desk.page.locator("#inspector .quote")
    desk.mark(0, 12, "3")
    desk.mark(8, 12, "2")
    desk.mark(5, 19, "1")
    desk.shows("Bank of Riga shares")
    assert desk.saved() == [(0, 12, "ORG"), (5, 19, "PER"), (8, 12, "LOC")]
    assert sorted(label for _, label in desk.drawn()) == ["LOC", "ORG", "PER"]
    desk.press("Escape")
    for expected in ("Riga", "of Riga shares", "Bank of Riga"):
        desk.click(9)
        expect(quote).to_have_text(expected)
    desk.press("Backspace")
    assert desk.saved() == [(5, 19, "PER"), (8, 12, "LOC")]


def test_a_label_among_hundreds_is_found_by_typing(page_as):
    layer = make_layer(names=[f"L{number:02}" for number in range(1, 301)])
    desk = Desk.open(page_as, NOTE, layer=layer)
    desk.mark(0, 8, "/")
    desk.page.keyboard.type("l60\n")
    desk.press("Escape", "/")
    desk.page.keyboard.type("29")
    desk.press("ArrowDown", "Enter")
    expect(desk.page.get_by_role("button", pressed=True)).to_have_text("L129")
    desk.drag(13, 15)
    assert desk.drawn() == [("Ada Berg", "L60"), ("Bo", "L129")]
    assert desk.saved() == [(0, 8, "L60"), (13, 15, "L129")]


def test_keys_work_on_other_layouts_and_stay_out_of_fields(page_as):
    desk = Desk.open(page_as, NOTE)
    keyboard = desk.page.context.new_cdp_session(desk.page)

    def strike(key, code, modifiers=0):
        event = {"key": key, "code": code, "modifiers": modifiers}
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", **event})

    desk.drag(13, 15)
    strike("é", "Digit2")  # French
    strike("у", "KeyE")  # Russian
    assert desk.drawn() == [("Bo", "LOC"), ("Bo", "LOC")]
    strike("z", "KeyY", modifiers=2)  # Ctrl+Z in German
    desk.click(13)
    strike("u", "KeyF")  # Dvorak
    assert desk.drawn() == [("Bo", "LOC · unsure")]
    desk.press("c")
    desk.page.keyboard.type("1 use/b?\n")
    [span] = desk.spans()
    assert (span.label, span.unknown, span.comment) == ("LOC", True, "1 use/b?")
    strike("?", "Minus", modifiers=8)  # German
    expect(desk.page.get_by_role("dialog", name="Keys")).to_contain_text("Undo")
