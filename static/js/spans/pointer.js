/** Selecting, picking and resizing with a mouse, a pen or a finger. */

import { h } from "../dom.js";
import { hull } from "./ranges.js";

const DRAG = 8; // pixels that a finger travels before it is selecting
const isExact = (event) => event.altKey || event.ctrlKey || event.metaKey;

/** @param {import("./editor.js").SpanEditor} editor */
export function followPointer(editor) {
  followMouse(editor);
  followTouch(editor);
  addHandles(editor);
  document.addEventListener("copy", (event) => {
    if (!editor.target || !getSelection().isCollapsed || event.target.closest?.("input, textarea"))
      return;
    event.clipboardData.setData("text/plain", editor.text.quote(editor.target));
    event.preventDefault();
  });
}

/** What the browser has selected of the text, if anything. */
function nativeSelection(view) {
  const selection = getSelection();
  const range = selection.rangeCount && selection.getRangeAt(0);
  if (!range || range.collapsed || !view.text || !range.intersectsNode(view.element)) return null;
  const start = view.offsetOf(range.startContainer, range.startOffset);
  const end = view.offsetOf(range.endContainer, range.endOffset);
  return start < end ? { start, end } : null;
}

/** The token under a point. A caret between two tokens does not say which. */
function tokenAt(view, { clientX: x, clientY: y }) {
  const offset = view.offsetAt(x, y);
  if (offset === null) return null;
  const near = [
    view.tokens.at(view.tokens.after(offset)),
    view.tokens.at(view.tokens.before(offset)),
  ];
  const under = (box) =>
    box.left <= x && x <= box.right && Math.abs(y - box.top - box.height / 2) < box.height;
  return near.find((token) => token && view.rects(token).some(under)) ?? null;
}

/** The browser does the selecting, with its scrolling and its double-click. We take the result. */
function followMouse(editor) {
  const { view } = editor;
  let pressed = null;
  let byFinger = false;
  view.element.addEventListener(
    "pointerdown",
    (event) => (byFinger = event.pointerType === "touch"),
  );
  view.element.addEventListener(
    "mousedown",
    (event) => (pressed = event.button === 0 ? event : null),
  );
  document.addEventListener("mouseup", (event) => {
    const press = pressed;
    pressed = null;
    const range = nativeSelection(view);
    // A drag may also begin in the margin, and end anywhere but on a control.
    if (!press && (!range || event.target.closest?.("button, input, select, a"))) return;
    const token = tokenAt(view, event);
    if (event.button === 0) getSelection().removeAllRanges();
    if (press?.shiftKey && token && editor.target) {
      const wider = hull(editor.target, token);
      if (editor.current && !view.tokenTags) editor.resize(wider);
      else editor.drawn(wider);
    } else if (range) editor.drawn(range, isExact(event));
    else if (press) click(editor, press.target, token, byFinger);
  });
  // A long press, a screen reader or caret browsing selects with no mouse button.
  document.addEventListener("selectionchange", () => {
    const range =
      !pressed && view.element.contains(getSelection().anchorNode) && nativeSelection(view);
    if (range) editor.select(editor.rules.fit(range).range);
  });
  editor.addEventListener(
    "change",
    () => !pressed && nativeSelection(view) && getSelection().removeAllRanges(),
  );
}

/** A click picks a span, and a further click the one around it. Elsewhere it selects the word. */
function click(editor, element, token, byFinger) {
  const spans = editor.view.spansAt(element);
  const span = spans[(spans.indexOf(editor.current) + 1) % spans.length];
  const range = editor.view.tokenTags && span ? { start: span.start, end: span.end } : token;
  if (span && !editor.view.tokenTags) editor.pick(span);
  else if (range && byFinger) editor.drawn(range);
  else editor.select(range);
}

/** A finger that moves sideways selects. One that moves up or down scrolls, as ever. */
function followTouch(editor) {
  const { view } = editor;
  view.element.addEventListener("pointerdown", (down) => {
    const from = down.pointerType === "touch" && view.offsetAt(down.clientX, down.clientY);
    if (!Number.isInteger(from)) return;
    let moved = false;
    drag(
      editor,
      (event) => {
        moved ||= Math.abs(event.clientX - down.clientX) > DRAG;
        return moved ? between(from, view.offsetAt(event.clientX, event.clientY)) : null;
      },
      (range) => editor.drawn(range),
    );
  });
}

const between = (a, b) =>
  b === null || a === b ? null : { start: Math.min(a, b), end: Math.max(a, b) };

/** Show the range that each move gives, and hand over the last when the pointer is lifted. */
function drag(editor, rangeAt, done) {
  const listening = new AbortController();
  const on = (type, listener) =>
    document.addEventListener(type, listener, { signal: listening.signal });
  const show = (range) => editor.view.highlight("selected", range ? [range] : []);
  const stop = () => {
    listening.abort();
    if (range) show(editor.selection);
  };
  let range = null;
  on("pointermove", (event) => {
    range = rangeAt(event) ?? range;
    if (range) show(editor.rules.fit(range, isExact(event)).range);
  });
  on("pointercancel", stop);
  on("pointerup", (event) => {
    stop();
    if (range) done(range, isExact(event));
  });
}

/** Knobs above the start and below the end, where they cover none of the text. */
function addHandles(editor) {
  const { view } = editor;
  if (view.tokenTags) return;
  const handles = ["start", "end"].map((edge) => {
    const handle = h("div", { class: `handle ${edge}`, hidden: true, "aria-hidden": "true" });
    handle.addEventListener("pointerdown", (down) => {
      down.preventDefault();
      down.stopPropagation();
      const fixed = editor.target[edge === "start" ? "end" : "start"];
      const box = handle.getBoundingClientRect();
      const [dx, dy] = [box.left - down.clientX, box.top + box.height / 2 - down.clientY];
      view.element.classList.add("resizing");
      for (const type of ["pointerup", "pointercancel"]) {
        document.addEventListener(type, () => view.element.classList.remove("resizing"), {
          once: true,
        });
      }
      drag(
        editor,
        (event) => between(fixed, view.offsetAt(event.clientX + dx, event.clientY + dy)),
        (range, exact) =>
          editor.current ? editor.resize(range, exact) : editor.drawn(range, exact),
      );
    });
    return handle;
  });
  const place = () => {
    const { target } = editor;
    const origin = target && view.element.getBoundingClientRect();
    handles.forEach((handle, isEnd) => {
      const at = target && (isEnd ? target.end - 1 : target.start);
      const box = target && view.rects(view.text.graphemeAt(at)).at(-1);
      handle.hidden = !box;
      if (!box) return;
      const atRight = Boolean(isEnd) !== view.text.runsLeft(at);
      handle.className = `handle ${isEnd ? "end" : "start"} ${editor.labels.color(target.label)}`;
      handle.style.translate = `${(atRight ? box.right : box.left) - origin.left}px ${box.top - origin.top}px`;
      handle.style.height = `${box.height}px`;
      if (!handle.isConnected) view.element.append(handle);
    });
  };
  editor.addEventListener("update", place);
  new ResizeObserver(place).observe(view.element);
}
