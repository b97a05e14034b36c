/** Each annotator's spans beside the gold, with their remarks and a way to send the work back. */

import { api } from "../api.js";
import { fill, h, modal, plural } from "../dom.js";
import { details, meaning } from "../spans/meaning.js";
import { Coverage } from "../spans/ranges.js";
import { SpanView } from "../spans/view.js";

export class AnnotatorLayers {
  #drawn = new Map(); // by annotation id

  /** @param {{pick: (span: object) => void, changed: () => void}} listeners */
  constructor(element, layer, listeners) {
    Object.assign(this, { element, layer, listeners });
  }

  show(task) {
    const gold = new Set(task.gold.map(({ span }) => meaning([span])));
    const disputed = new Coverage(task.text.length, task.conflicts);
    for (const work of task.annotations) {
      const { view, header, remarks } = this.#drawn.get(work.id) ?? this.#add(task, work);
      const differing = work.spans.filter((span) => !gold.has(meaning([span])));
      const lacking = gold.size - (work.spans.length - differing.length);
      view.draw(work.spans);
      view.highlight(
        "turned-down",
        task.state === "open" ? [] : differing.filter((span) => !disputed.touches(span)),
      );
      const counts = work.state === "submitted" && !work.check;
      const state = work.check
        ? "hidden check"
        : work.returned
          ? "sent back"
          : !counts && work.state;
      const verdict = [
        differing.length > 0 && `${differing.length} not in gold`,
        lacking > 0 && `lacks ${lacking}`,
      ].filter(Boolean);
      fill(
        header,
        h("h2", {}, work.annotator, " ", state && h("span", { class: "pill" }, state)),
        h(
          "span",
          { class: "muted small grow" },
          [plural(work.spans.length, "span"), ...verdict].join(" · "),
        ),
        counts &&
          h("button", { class: "quiet small", onclick: () => this.#sendBack(work) }, "Send back"),
      );
      const commented = work.spans.filter((span) => span.comment);
      fill(
        remarks,
        work.note &&
          h(
            "p",
            { class: "notice warning small" },
            `${work.state === "skipped" ? "Skipped" : "Flagged"}: “${work.note}”`,
          ),
        work.returned && h("p", { class: "notice info small" }, `Sent back: “${work.returned}”`),
        commented.map((span) =>
          h(
            "p",
            { class: "notice small" },
            h("b", {}, view.text.brief(span)),
            `: “${span.comment}”`,
          ),
        ),
      );
      remarks.hidden = !remarks.children.length;
    }
  }

  /** Bring a range into sight in every layer, without moving the column itself. */
  follow(range) {
    for (const { view } of this.#drawn.values()) {
      view.highlight("focus", range ? [range] : []);
      const box = view.element.parentElement;
      const [rect] = range ? view.rects(range) : [];
      if (rect)
        box.scrollTop +=
          rect.top - box.getBoundingClientRect().top - box.clientHeight / 2 + rect.height;
    }
  }

  #add({ text, tokens, sentences }, work) {
    const view = new SpanView(h("div"), { ...this.layer, gold: false });
    view.show({ text, tokens, sentences, spans: work.spans });
    view.element.addEventListener("click", ({ target }) =>
      view.spansAt(target).slice(0, 1).forEach(this.listeners.pick),
    );
    view.element.addEventListener(
      "mouseover",
      ({ target }) => (view.element.title = view.spansAt(target).map(details).join(" ").trim()),
    );
    const parts = {
      view,
      header: h("header"),
      remarks: h("div", { class: "stack tight remarks" }),
    };
    const scrolls = h("div", { class: "scrolls", tabindex: 0 }, view.element);
    this.element.append(
      h(
        "section",
        { class: "card", "aria-label": work.annotator },
        parts.header,
        parts.remarks,
        scrolls,
      ),
    );
    this.#drawn.set(work.id, parts);
    return parts;
  }

  #sendBack({ id, annotator }) {
    const comment = h("textarea", {
      rows: 4,
      required: true,
      maxlength: 5000,
      "aria-label": "What to look at again",
    });
    comment.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      comment.form.requestSubmit();
    });
    const problem = h("p", { class: "notice error", role: "alert", hidden: true });
    const send = async (event) => {
      event.preventDefault();
      try {
        await api("POST", `annotations/${id}/return`, { comment: comment.value });
        dialog.close();
        this.listeners.changed();
      } catch (error) {
        fill(problem, error.message).hidden = false;
      }
    };
    const buttons = [
      h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
      h("button", { class: "primary" }, "Send back"),
    ];
    const advice = h(
      "p",
      { class: "muted" },
      "Say what to look at again. Their spans and all decisions are kept.",
    );
    const dialog = modal(
      `Send back to ${annotator}`,
      {},
      h(
        "form",
        { class: "stack tight", onsubmit: send },
        advice,
        comment,
        problem,
        h("footer", {}, buttons),
      ),
    );
  }
}
