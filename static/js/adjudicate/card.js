/** Drawing one conflict: its context, its readings, and the evidence beside them. */

import { inWords } from "../dates.js";
import { byId, fill, h, plural } from "../dom.js";
import { percent } from "../spans/labels.js";
import { details, meaning } from "../spans/meaning.js";
import { covers } from "../spans/ranges.js";
import { SpanView } from "../spans/view.js";
import { line, surroundings } from "./excerpts.js";

const MOST_NAMES = 5;
const MOST_GUIDELINES = 3;

export class CardView {
  hidesNames = false;

  /** @param {(choice: object, event: MouseEvent) => void} choose */
  constructor({ layer, noun }, choose) {
    Object.assign(this, { layer, noun, choose });
    this.context = new SpanView(byId("context").appendChild(h("div")), layer);
    this.nothing = this.context.tokenTags ? "no tag" : "no entity";
  }

  show(card, { checked }) {
    const kind = h("b", {}, card.kind[0].toUpperCase() + card.kind.slice(1));
    fill(
      byId("about"),
      kind,
      [card.document, card.group, inWords(card.time)].filter(Boolean).map((fact) => ` · ${fact}`),
    );
    this.#showContext(card);
    fill(
      byId("remarks"),
      card.note && h("p", { class: "notice info" }, card.note),
      card.flags.map(([who, what]) =>
        h(
          "p",
          { class: "notice warning" },
          `${this.hidesNames ? "An annotator" : who} flagged this document: “${what}”`,
        ),
      ),
    );
    CSS.highlights.get("disputed")?.clear();
    const chain = !this.layer.rules.overlap && card.choices.some(({ spans }) => spans.length > 1);
    byId("choices").classList.toggle("chain", chain);
    fill(
      byId("choices"),
      card.choices.map((choice, at) => this.#choice(card, choice, at, checked)),
    );
    fill(
      byId("alike"),
      card.alike > 0 && [
        h("b", {}, plural(card.alike, `more open ${this.noun}`)),
        ` ${card.alike > 1 ? "have" : "has"} this phrase and these readings. Hold `,
        h("kbd", {}, "Shift"),
        " to settle them together.",
      ],
    );
    this.#showGuidelines(card);
    this.#showPrecedents(card);
  }

  #showContext({ text, tokens, gold, range, sentence, source, offset, context }) {
    const view = this.context;
    view.show({ text, tokens, spans: gold, excerpt: view.tokenTags ? sentence : undefined });
    view.element.classList.toggle("preceded", offset > 0);
    view.element.classList.toggle("followed", context.goes_on);
    view.highlight("focus", [range]);
    const outside = [
      { start: 0, end: sentence.start },
      { start: sentence.end, end: source.length },
    ];
    if (view.tokenTags) view.setCurrent(range);
    else
      view.highlight(
        "faint",
        outside.filter(({ start, end }) => start < end),
      );
  }

  #choice(card, choice, at, checked) {
    const { spans, proposed, comments } = choice;
    const view = line(this.layer, card.text, spans, surroundings(card));
    view.highlight("disputed", [card.range]);
    if (!spans.length) view.element.append(h("span", { class: "pill" }, this.nothing));
    const said = spans
      .filter(details)
      .map((span) => `${spans.length > 1 ? card.source.brief(span) : ""} ${details(span)}`);
    const confidence = `Proposed · ${card.confidence < 0.01 ? "under 1%" : percent(Math.min(card.confidence, 0.99))}`;
    return h(
      "button",
      {
        class: proposed ? "choice proposed" : "choice",
        onclick: (event) => this.choose(choice, event),
      },
      at < 9 ? h("kbd", {}, String(at + 1)) : h("span"),
      h(
        "span",
        {},
        view.element,
        said.map((words) => h("span", { class: "details" }, words)),
      ),
      h(
        "span",
        { class: "who" },
        proposed && h("span", {}, h("b", { class: "gold" }, confidence), !checked && " unchecked"),
        h("span", { title: !this.hidesNames && choice.annotators.join(", ") }, this.#who(choice)),
        comments.map(([, what]) => h("q", {}, what)),
      ),
    );
  }

  #who({ annotators, tagger, gold }) {
    const counted = this.hidesNames || annotators.length > MOST_NAMES;
    const people =
      counted && annotators.length ? [plural(annotators.length, "annotator")] : annotators;
    return (
      [...people, gold && "the gold now", tagger && "the tagger"].filter(Boolean).join(", ") ||
      "no annotator"
    );
  }

  #showGuidelines({ choices }) {
    const { labels } = this.context;
    const names = new Set(choices.flatMap(({ spans }) => spans.map(({ label }) => label)));
    const described = [...names]
      .map((name) => labels.byName.get(name))
      .filter((label) => label?.description);
    const alone = described.length === 1;
    fill(
      byId("guideline"),
      described.length > 0 && [
        h("h2", {}, alone ? `Guideline · ${described[0].name}` : "Guidelines"),
        ...described
          .slice(0, MOST_GUIDELINES)
          .map(({ name, description }) =>
            h(
              "p",
              {},
              !alone && h("span", { class: `chip ${labels.color(name)}` }, name),
              description,
            ),
          ),
      ],
    );
  }

  #showPrecedents({ text, range, precedents, choices }) {
    const known = new Set(precedents.map(({ spans }) => meaning(spans)));
    const inside = (span) => covers(range, span);
    const never = choices.filter(
      ({ spans }) => spans.length && spans.every(inside) && !known.has(meaning(spans)),
    );
    const row = ({ spans, times }) => {
      const { element } = line(this.layer, text, spans, range);
      element.append(
        spans.length
          ? ` ${spans.map(details).join(" ")}`
          : h("span", { class: "muted" }, ` · ${this.nothing}`),
      );
      return h("li", {}, element, h("span", {}, times ? plural(times, "time") : "never"));
    };
    fill(
      byId("before"),
      h("h2", {}, "Decided before"),
      precedents.length
        ? h("ul", { class: "list" }, [...precedents, ...never].slice(0, 4).map(row))
        : h("p", { class: "muted" }, "No conflict over this phrase has been decided."),
    );
  }
}
