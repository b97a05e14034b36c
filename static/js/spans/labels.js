/**
 * A layer's labels, and how a span is named and coloured.
 * @typedef {{name: string, kind: string, choices?: string[], default?: string | number}} Attribute
 * @typedef {{name: string, key: string, color: number, description?: string, examples?: string[],
 *   group?: string, value_kind?: string, choices?: string[], attributes?: Attribute[],
 *   retired?: boolean}} Label
 * @typedef {{name: string, kind: "spans" | "tokens", labels: Label[], rules: {overlap?: boolean,
 *   merge_adjacent?: boolean, edge_punctuation?: boolean, snap?: boolean}, gold?: boolean}} Layer
 */

const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

export class Labels {
  /** @param {Layer} layer */
  constructor(layer) {
    this.byName = new Map(layer.labels.map((label) => [label.name, label]));
    this.gold = Boolean(layer.gold);
    /** An annotator is unsure, and gold is unknown. */
    this.doubt = this.gold ? "Unknown" : "Unsure";
    this.inUse = layer.labels.filter((label) => !label.retired);
    /** Each label's key, as a binding names it. */
    this.keys = new Map(
      this.inUse.filter(({ key }) => key).map((label) => [label, label.key.toUpperCase()]),
    );
    if (layer.kind === "tokens") this.#giveShiftedKeys();
  }

  /** A tag set may outnumber the keys. The rest take Shift and a letter, their own if it is free. */
  #giveShiftedKeys() {
    const free = new Set(LETTERS);
    for (const label of this.inUse.filter(({ key }) => !key)) {
      const letter = [...(label.name.toUpperCase() + LETTERS)].find((each) => free.has(each));
      if (free.delete(letter)) this.keys.set(label, `Shift+${letter}`);
    }
  }

  /** The key that reaches a command. A label may have taken its letter, and Alt always works. */
  commandKey(key) {
    return [...this.keys.values()].includes(key) ? `Alt+${key}` : key;
  }

  /** The class that gives a label's colour. */
  color(name) {
    return this.byName.has(name) ? `c${this.byName.get(name).color}` : "";
  }

  /** The labels that match what was typed, the best first. */
  search(typed) {
    const wanted = typed.trim().toLowerCase();
    const rank = ({ name, description = "", group = "" }) => {
      const own = name.toLowerCase();
      const about = `${description} ${group}`.toLowerCase();
      return [
        own === wanted,
        own.startsWith(wanted),
        own.includes(wanted),
        about.includes(wanted),
      ].indexOf(true);
    };
    return this.inUse.filter((label) => rank(label) >= 0).sort((a, b) => rank(a) - rank(b));
  }
}

export const percent = (share) => `${Math.floor(share * 100)}%`;

/** What is written beside a span's words. */
export function caption(span, suggested = false, doubt = "Unsure") {
  if (suggested)
    return span.confidence == null ? span.label : `${span.label} ${percent(span.confidence)}`;
  const parts = [span.label, span.unknown && doubt.toLowerCase(), span.value_unknown && "?"];
  return parts.filter(Boolean).join(" · ");
}
