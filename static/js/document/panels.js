/** What is said about a document: its state, its facts, its history, and where a gold span came from. */

import { inWords } from "../dates.js";
import { h, plural } from "../dom.js";
import { details } from "../spans/meaning.js";

const MOST_SPANS = 4; // named in one event
const MOST_NAMES = 10;
const LONG = 80; // characters of metadata, which would push the history out of sight
const VERBS = {
  "annotation:submitted": "submitted",
  "annotation:skipped": "skipped it",
  "annotation:returned": "sent work back",
  "conflict:decided": "decided",
  "decision:imported": "decided, as imported",
  "gold:edited": "edited the gold",
  "gold:changed": "changed the gold",
  "gold:changed-in-bulk": "changed the gold in bulk",
  "proposals:taken": "took in bulk",
  "recheck:finished": "read it again",
  "suspicion:settled": "settled a suspected error",
  "text:corrected": "corrected its tokens",
  "step:undone": "undid a step",
  "task:approved": "approved it",
  "task:changed": "Changed after adjudication",
};

const when = (time) =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function state(task, { queue }) {
  const submitted = task.annotations.filter(
    (work) => work.state === "submitted" && !work.check,
  ).length;
  const lastWord = task.history.find(({ verb }) =>
    ["task:changed", "task:approved"].includes(verb),
  );
  const pills = {
    open: h("span", { class: "pill" }, `${submitted} of ${plural(task.wanted, "annotator")}`),
    disputed: h(
      "a",
      { class: "pill gold", href: `${queue}?task=${task.id}&order=document` },
      plural(task.conflicts.length, "open conflict"),
    ),
    review: h("span", { class: "pill info" }, "To be read"),
    done: h("span", { class: "pill good" }, "Finished"),
  };
  const flag = lastWord?.verb === "task:changed" ? "Changed after adjudication" : "Flagged";
  return [pills[task.state], task.flagged && h("span", { class: "pill bad" }, flag)];
}

export function facts(task, { documents }) {
  const link = ({ document, task: id }) =>
    h("p", {}, id ? h("a", { href: `${documents}${id}/` }, document) : document);
  const shown = (value) => {
    const words = typeof value === "string" ? value : JSON.stringify(value);
    return words.length > LONG ? h("details", {}, h("summary", {}, "Show"), words) : words;
  };
  const rows = [
    ["Group", task.group],
    ["Time", inWords(task.time)],
    ["Split", task.split],
    ["Replaces", task.predecessor && link(task.predecessor)],
    ["Replaced by", task.successors.length > 0 && task.successors.map(link)],
    ...Object.entries(task.meta).map(([name, value]) => [name, shown(value)]),
    ["Length", plural(task.tokens.length, "token")],
  ];
  const pairs = rows
    .filter(([, value]) => value)
    .map(([name, value]) => [h("dt", { class: "truncate" }, name), h("dd", {}, value)]);
  return [h("h2", {}, "Document"), h("dl", { class: "facts" }, pairs)];
}

export function origin({ basis, annotators, by, reason, time }) {
  const names =
    annotators.length > MOST_NAMES ? plural(annotators.length, "annotator") : annotators.join(", ");
  const how = {
    single: `Marked by ${names}, the only annotator.`,
    agreed: `Agreed by ${names}.`,
    imported: "Imported as gold.",
    decided: `Decided${by ? ` by ${by}` : ""}, ${when(time)}.`,
    bulk: `Taken in bulk${by ? ` by ${by}` : ""}, ${when(time)}. Nobody looked at it by itself.`,
  }[basis];
  const backing =
    !["single", "agreed"].includes(basis) &&
    (names ? `Marked so by ${names}.` : "No annotator marked it so.");
  return [
    h("h2", {}, "How it came to be"),
    h("p", {}, how),
    reason && h("p", {}, h("q", {}, reason)),
    backing && h("p", { class: "muted" }, backing),
  ];
}

/** @param {(step: number) => void} undo */
export function events(task, text, undo) {
  const spans = (sign, list) => {
    const named = list
      .slice(0, MOST_SPANS)
      .map((span) =>
        `“${text.brief(span, 30)}” ${span.unknown ? "unknown" : span.label} ${details(span)}`.trim(),
      );
    const more = list.length > MOST_SPANS ? ` and ${list.length - MOST_SPANS} more` : "";
    return (
      list.length > 0 &&
      h("p", { class: sign === "−" && "muted" }, `${sign} ${named.join(", ")}${more}`)
    );
  };
  // A step that reaches other documents is undone where its size is shown, under History.
  const isOwn = ({ verb, undone }) => !undone && verb === "gold:edited";
  const event = ({ time, by, verb, added, removed, reason, step, undone }) =>
    h(
      "li",
      {},
      h(
        "div",
        { class: undone && "undone" },
        h("p", {}, by && h("b", {}, `${by} `), VERBS[verb] ?? verb.replace(":", " ")),
        spans("+", added),
        spans("−", removed),
        reason && h("q", {}, reason),
      ),
      h(
        "p",
        { class: "row between muted small" },
        when(time),
        isOwn({ verb, undone }) &&
          h("button", { class: "quiet small", onclick: () => undo(step) }, "Undo"),
      ),
    );
  const list = task.history.length
    ? h("ul", { class: "events" }, task.history.map(event))
    : h("p", { class: "muted" }, "Nothing has been done to it here yet.");
  return [h("h2", {}, "History"), list];
}
