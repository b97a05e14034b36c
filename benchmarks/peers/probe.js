/** Put into every page, to time from inside it when something was drawn. */

window.probe = {
  /**
   * Read a value in every frame, until it is final or has not changed for `quiet` ms.
   * `probe.seen` then has it, with the times of its last change and of the input before.
   */
  follow(read, isFinal, quiet = Infinity) {
    let [value, drawn, input] = [read(), null, null];
    this.seen = null;
    const note = (event) => ["Control", "Shift"].includes(event.key) || (input ??= event.timeStamp);
    addEventListener("mouseup", note, true);
    addEventListener("keydown", note, true);
    const afterPaint = (latest) => {
      const now = performance.now();
      if (latest !== value) [value, drawn] = [latest, now];
      if (drawn !== null && (isFinal(value) || now - drawn > quiet))
        this.seen = { value, drawn, input };
      else requestAnimationFrame(beforePaint);
    };
    const beforePaint = () => setTimeout(afterPaint, 0, read());
    requestAnimationFrame(beforePaint);
  },

  followLoad(selector, spans, drawsAll) {
    const count = () => document.querySelectorAll(selector).length;
    this.follow(count, (found) => found >= spans, drawsAll ? Infinity : 2000);
  },

  /** The new span is near the text's start. Measuring every span would lay out the whole text. */
  followNewSpan(selector, left) {
    const beginsThere = (span) => Math.abs(span.getClientRects()[0]?.left - left) < 8;
    const first = () => Array.prototype.slice.call(document.querySelectorAll(selector), 0, 60);
    const count = () => first().filter(beginsThere).length;
    const before = count();
    this.follow(count, (found) => found > before);
  },

  followNextText(selector) {
    const opening = () => document.querySelector(selector)?.textContent.slice(0, 50) ?? "";
    const before = opening();
    this.follow(opening, (found) => found !== "" && found !== before);
  },

  /** The box around some characters of an element, which lie in one text node. */
  boxOf(selector, start, end) {
    const nodes = document.createNodeIterator(
      document.querySelector(selector),
      NodeFilter.SHOW_TEXT,
    );
    let [node, passed] = [nodes.nextNode(), 0];
    for (; passed + node.length <= start; node = nodes.nextNode()) passed += node.length;
    const range = new Range();
    range.setStart(node, start - passed);
    range.setEnd(node, end - passed);
    return range.getBoundingClientRect().toJSON();
  },
};
