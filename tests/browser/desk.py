"""The Annotate screen as a person works it: with a real mouse and real keys."""

from playwright.sync_api import expect

from annotation.models import Annotation
from annotation.views.pages import layer_url
from tests.building import add, make_layer, member

# Counts code points in the page's own text nodes, with none of the product's code.
CHARACTER_BOX = """(offset) => {
  const walker = document.createTreeWalker(document.querySelector("#text"), NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    const characters = [...node.data];
    if (offset >= characters.length) { offset -= characters.length; continue; }
    const at = characters.slice(0, offset).join("").length;
    const range = new Range();
    range.setStart(node, at);
    range.setEnd(node, at + characters[offset].length);
    return [...range.getClientRects()].at(-1).toJSON();
  }
}"""
CAPTIONS = "marks => marks.map((mark) => [mark.textContent, mark.dataset.label])"
# A toast goes after a few seconds, which a slow machine may take to look for it.
KEEP_TOASTS = """(toast) => {
  window.toasts = [];
  new MutationObserver(() => toasts.push(toast.textContent)).observe(toast, { childList: true });
}"""
LOADED_AHEAD = """() => performance.getEntriesByType("resource")
  .some(({ name }) => name.includes("&after="))"""


class Desk:
    def __init__(self, page, layer, user):
        self.page, self.layer, self.user = page, layer, user
        self.state = page.locator("#save-state")
        self.text = page.locator("#text")
        expect(self.text.locator(".section").first).to_be_attached()
        page.locator(".toast").evaluate(KEEP_TOASTS)

    @classmethod
    def open(cls, page_as, *documents, layer=None, user=None, use=None, page=None, **rules):
        """A new annotator at the first of these documents. `page` has options for the browser."""
        layer = layer or make_layer(**rules)
        if documents:
            add(layer, *documents, use=use)
        user = user or member(layer, "a1")
        return cls(page_as(user, layer_url("annotate", layer), **page or {}), layer, user)

    def point(self, offset, across=0.5):
        box = self.page.evaluate(CHARACTER_BOX, offset)
        return box["left"] + across * box["width"], box["top"] + box["height"] / 2

    def drag(self, start, end, *, backward=False, leftward=False, holding=None):
        """Drag over [start, end). `leftward` is for words that are written from right to left."""
        ends = [self.point(start, 0.9 if leftward else 0.1)]
        ends.append(self.point(end - 1, 0.1 if leftward else 0.9))
        if holding:
            self.page.keyboard.down(holding)
        self.move(*(ends[::-1] if backward else ends))
        if holding:
            self.page.keyboard.up(holding)

    def move(self, source, target):
        mouse = self.page.mouse
        mouse.move(*source)
        mouse.down()
        mouse.move(*target, steps=2)
        mouse.up()

    def click(self, offset, count=1):
        self.page.mouse.click(*self.point(offset), click_count=count)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def mark(self, start, end, key, **how):
        self.drag(start, end, **how)
        self.press(key)

    def drawn(self, selector=":not(.suggestion, .untagged)"):
        marks = self.text.locator(f"mark[data-label]{selector}")
        return [tuple(each) for each in marks.evaluate_all(CAPTIONS)]

    def shows(self, text):
        self.page.wait_for_function(
            "text => document.querySelector('#text').checkVisibility()"
            " && document.querySelector('#text').textContent === text",
            arg=text,
        )

    def last_said(self):
        return self.page.evaluate("toasts.findLast(Boolean)")

    def has_the_next_task(self):
        self.page.wait_for_function(LOADED_AHEAD)
        self.page.evaluate("new Promise(requestAnimationFrame)")  # so that it has been read

    def annotation(self, number=0):
        """The server's copy of this person's work, once the page says that it is saved."""
        expect(self.state).to_have_text("Saved")
        return Annotation.objects.filter(annotator=self.user).order_by("task_id")[number]

    def spans(self, number=0):
        return self.layer.label_set.unpack(self.annotation(number).spans)

    def saved(self, number=0):
        return [(span.start, span.end, span.label) for span in self.spans(number)]
