"""After any run of edits, the browser's spans are the server's."""

from random import Random

import pytest

from tests.browser.desk import Desk

TEXT = (
    "\U0001f600 Ada Berg, “Bo” (Rene\u0301) met Ada in 東京大阪.\r\n\r\n"
    "Port   Vila\t<b>Bo</b> \U0001f469\u200d\U0001f4bb Ada Berg — ZX-47, Bo."
)
KEYS = (
    "1 2 3 1 2 3 u e a Backspace Tab Shift+Tab Escape Control+z Control+Shift+z ArrowRight "
    "ArrowLeft ArrowDown Shift+ArrowRight Shift+ArrowLeft Control+Shift+ArrowLeft "
    "Alt+Shift+ArrowRight Alt+Shift+ArrowLeft"
)
# Where each span's name is drawn, and which words lie under some mark: read from the page alone.
DRAWN = """() => {
  const text = document.querySelector("#text");
  const before = (mark) => {
    const range = new Range();
    range.setStart(text, 0);
    range.setEndBefore(mark);
    return [...range.toString()].length;
  };
  return [...text.querySelectorAll("mark:not(.suggestion)")].map((mark) => {
    const start = before(mark);
    return [start, start + [...mark.textContent].length, mark.dataset.label ?? null];
  });
}"""


@pytest.mark.parametrize(
    ("seed", "rules"),
    [
        (1, {}),
        (2, {"overlap": True, "merge_adjacent": True}),
        (3, {"snap": True, "edge_punctuation": False, "merge_adjacent": True}),
    ],
)
def test_random_edits(page_as, seed, rules):
    random = Random(seed)
    suggested = [{"start": 2, "end": 10, "label": "PER"}, {"start": 36, "end": 38, "label": "LOC"}]
    desk = Desk.open(page_as, {"text": TEXT, "spans": suggested}, use="suggestions", **rules)
    visible = [at for at, character in enumerate(TEXT) if character not in "\r\n\u200d\u0301"]
    most = 0
    for _ in range(4):
        for _ in range(7):
            at = random.randrange(len(visible))
            end = visible[min(at + random.randrange(12), len(visible) - 1)] + 1
            desk.drag(visible[at], end, holding=random.choice([None, "Alt"]))
            desk.press(random.choice("123u"), *random.choices(KEYS.split(), k=4))
        spans, pieces = desk.spans(), desk.page.evaluate(DRAWN)
        desk.shows(TEXT)
        named = [(end, name) for _, end, name in pieces if name]
        assert sorted(named) == sorted(
            (span.end, " · ".join(filter(None, [span.label, span.unknown and "unsure"])))
            for span in spans
        )
        assert sorted(at for start, end, _ in pieces for at in range(start, end)) == sorted(
            at for span in spans for at in range(span.start, span.end)
        )
        most = max(most, len(spans))
    assert most >= 4
