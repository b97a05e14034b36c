/** The panel about the current span: its value, attributes and comment, and what can be done to it. */

import { fill, h } from "../dom.js";
import { caps } from "../keys.js";
import { caption, percent } from "./labels.js";
import { markOccurrences } from "./occurrences.js";
import { identity } from "./ranges.js";

const LIMITS = {
  date: { type: "date", min: "1000-01-01", max: "9999-12-31" },
  number: {
    type: "number",
    step: "any",
    min: -Number.MAX_SAFE_INTEGER,
    max: Number.MAX_SAFE_INTEGER,
  },
};

/** Save what is being typed, before a button that takes no focus acts on the span. */
export const leaveField = () =>
  document.querySelector(".inspector :is(input, select):focus")?.blur();

export class Inspector {
  #shown;
  #spoken = h("span", { class: "visually-hidden", "aria-live": "polite" });

  /**
   * @param {HTMLElement} element
   * @param {import("./editor.js").SpanEditor} editor
   */
  constructor(element, editor) {
    this.element = element;
    this.editor = editor;
    element.classList.add("inspector");
    element.after(this.#spoken);
    editor.addEventListener("update", () => this.#update());
    element.addEventListener(
      "mousedown",
      (event) => event.target.closest("button") && event.preventDefault(),
    );
  }

  /** Put the caret in the "value" or the "comment" field. False if the span has none. */
  focus(name) {
    const field =
      this.element.querySelector(`[name=${name}]`) ??
      (name === "value" && this.element.querySelector("[data-attribute]"));
    if (!field) return false;
    field.focus();
    field.select?.();
  }

  #update() {
    const { current, selection, text, view } = this.editor;
    const named =
      current &&
      `, ${caption(current, false, this.editor.labels.doubt)}${this.editor.onSuggestion ? ", suggested" : ""}`;
    this.#spoken.textContent = this.editor.target
      ? text.brief(this.editor.target) + (named ?? "")
      : "";
    const shown = current && identity(current);
    // An offered value may arrive while the person types, and must not take the field away.
    if (shown && shown === this.#shown && this.element.matches(":has(:is(input, select):focus)"))
      return;
    this.#shown = shown;
    const focused = [...this.element.querySelectorAll("button")].indexOf(document.activeElement);
    const how = view.tokenTags ? "Press a tag’s key." : "Press a label’s key to mark it.";
    if (current) fill(this.element, this.#about(current));
    else if (selection)
      fill(
        this.element,
        h("h2", {}, "Selected"),
        this.#quote(selection),
        h("p", { class: "muted" }, how),
      );
    else
      fill(
        this.element,
        h("h2", {}, "This span"),
        h("p", { class: "muted" }, text && this.#advice()),
      );
    this.element.querySelectorAll("button")[focused]?.focus();
  }

  #advice() {
    const { armed, view } = this.editor;
    if (armed)
      return `${armed} is armed: select or double-click words to mark them. Esc puts it down.`;
    if (view.tokenTags) return "Click a word or press an arrow, then press its tag’s key.";
    return "Select words and press a label’s key. Or press the key first, and each selection is marked at once.";
  }

  #quote(range) {
    return h("p", { class: "quote" }, h("bdi", {}, this.editor.text.brief(range, 120)));
  }

  #about(span) {
    const { editor } = this;
    const label = editor.labels.byName.get(span.label);
    const suggested = editor.onSuggestion;
    const source =
      span.origin &&
      `from ${span.origin}${suggested && span.confidence != null ? `, ${percent(span.confidence)}` : ""}`;
    const facts = [span.label ?? "No label", `${span.start}–${span.end}`, source].filter(Boolean);
    const head = [
      h("h2", {}, suggested ? "This suggestion" : "This span"),
      this.#quote(span),
      h("p", { class: "muted small" }, facts.join(" · ")),
    ];
    if (suggested) {
      return [
        ...head,
        this.#action("Accept", editor.view.tokenTags ? "Space" : "A", () => editor.accept()),
        this.#action("Reject", "⌫", () => editor.remove()),
      ];
    }
    return [
      ...head,
      label?.value_kind && this.#value(span, label),
      ...(label?.attributes ?? []).map((attribute) => this.#attribute(span, attribute)),
      this.#row(
        "Comment",
        "C",
        this.#field(
          { kind: "text" },
          span.comment,
          (comment) => editor.edit({ comment: comment ?? "" }),
          {
            name: "comment",
            placeholder: editor.labels.gold ? "The reason" : "For the adjudicator",
          },
        ),
      ),
      span.label &&
        this.#action(span.unknown ? "Sure after all" : editor.labels.doubt, "U", () =>
          editor.toggleUnsure(),
        ),
      this.#action("Mark other occurrences", "E", () => markOccurrences(editor)),
      this.#action("Remove", "⌫", () => editor.remove()),
    ];
  }

  /** An empty value is an unknown one. */
  #value(span, { value_kind: kind, choices }) {
    const set = (value) => this.editor.edit({ value, value_unknown: value === undefined });
    const field = this.#field({ kind, choices }, span.value, set, {
      name: "value",
      placeholder: "Unknown",
    });
    const unknown = span.value_unknown
      ? h("p", { class: "muted small" }, "The value is unknown unless you enter one.")
      : this.#action("Make the value unknown", "Shift+V", () => set(undefined));
    return [this.#row("Value", "V", field), unknown];
  }

  #attribute(span, attribute) {
    const set = (value) =>
      this.editor.edit({
        attributes: { ...this.editor.current.attributes, [attribute.name]: value },
      });
    const given = new Map(Object.entries(span.attributes ?? {})); // a name may be "constructor"
    const value = given.get(attribute.name) ?? attribute.default;
    return this.#row(
      attribute.name,
      null,
      this.#field(attribute, value, set, { "data-attribute": true, placeholder: "Not set" }),
    );
  }

  #field({ kind, choices = [] }, value, set, attributes) {
    const editor = this.editor;
    const option = (choice) => h("option", { value: choice }, choice || attributes.placeholder);
    const field =
      kind === "choice"
        ? h("select", { ...attributes, placeholder: null }, ["", ...choices].map(option))
        : h("input", { ...attributes, ...LIMITS[kind], autocomplete: "off" });
    // A date that has a time too shows as its day, and keeps the time unless the day is changed.
    field.value = kind === "date" ? String(value ?? "").slice(0, 10) : (value ?? "");
    let saved = field.value;
    const about = identity(editor.current);
    const save = () => {
      if (field.value === saved || !editor.current || identity(editor.current) !== about) return;
      if (!field.reportValidity()) return;
      saved = field.value;
      const entered = saved.trim() || undefined;
      set(entered && kind === "number" ? Number(entered) : entered);
    };
    // Saved once the focus has landed, so that Tab goes on to the next field before any redraw.
    field.addEventListener("blur", ({ relatedTarget }) =>
      this.element.contains(relatedTarget) ? setTimeout(save) : save(),
    );
    if (kind === "choice") field.addEventListener("change", save);
    field.addEventListener("keydown", (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") field.value = saved;
      if (!field.reportValidity()) return;
      editor.view.element.focus({ preventScroll: true });
      this.#update();
    });
    return field;
  }

  #caps(key) {
    return h(
      "span",
      { class: "nowrap", "aria-hidden": "true" },
      caps(this.editor.labels.commandKey(key)),
    );
  }

  #row(name, key, field) {
    return h(
      "label",
      { class: "property" },
      h("span", { class: "truncate" }, name),
      field,
      key ? this.#caps(key) : h("span"),
    );
  }

  #action(name, key, run) {
    const onclick = () => {
      leaveField();
      run();
    };
    return h("button", { type: "button", class: "quiet action", onclick }, name, this.#caps(key));
  }
}
