"""axe-core finds nothing serious, in either theme."""

from tests.browser.accessibility import serious_findings
from tests.browser.desk import Desk
from tests.building import make_layer

NAMES = [f"L{number}" for number in range(12)]  # one of each colour
SUGGESTED = {
    "text": "one " * 14,
    "spans": [
        {"start": 4 * at, "end": 4 * at + 3, "label": name, "confidence": 0.7}
        for at, name in enumerate(NAMES)
    ],
}


def test_a_span_layer_with_its_panels_and_dialogs(page_as):
    layer = make_layer(names=NAMES)
    layer.labels.update(value_kind="date", description="A number.", examples=["one"])
    desk = Desk.open(page_as, SUGGESTED, layer=layer, use="suggestions")
    desk.press("Tab", "a", "a", "u", "Control+f")
    assert serious_findings(desk.page) == []
    for key in ("/", "Enter", "?"):
        desk.press("Escape", key)
        assert desk.page.get_by_role("dialog").is_visible()
        assert serious_findings(desk.page) == []


def test_a_token_layer(page_as):
    layer = make_layer(names=NAMES, kind="tokens")
    desk = Desk.open(page_as, SUGGESTED, layer=layer, use="suggestions")
    desk.press("2")
    assert serious_findings(desk.page) == []
