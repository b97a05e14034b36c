/** The queue screen: its parts, keys and buttons, wired together. */

import { firstCount, showCount } from "../badge.js";
import { byId, embedded, fill, toast } from "../dom.js";
import { showKeys, useKeys } from "../keys.js";
import { CardView } from "./card.js";
import { chooseAlike, drawAnswer } from "./dialogs.js";
import { HIDDEN_NAMES } from "./names.js";
import { drawComing, drawOutlook, drawTally } from "./panels.js";
import { Queue } from "./queue.js";
import { Sender } from "./sender.js";

const MOMENT = 600; // after a card changes by itself, a key was meant for the one before

const setup = embedded("setup");
const sender = new Sender(byId("problems"), setup.owner);
const queue = new Queue(setup, sender, Number(location.hash.slice(1)) || null);
const view = new CardView(setup, (choice, { shiftKey }) => answer(choice.spans, shiftKey));
const reason = byId("reason");
let besides; // what the top bar's count holds other than conflicts
let shown;
let deafUntil = 0;
let asking = false;
let keepsHand = false;

const ready = () => queue.card && !asking && performance.now() >= deafUntil;

/** Wait for a dialog about the card. Null if it was cancelled, or the card has gone meanwhile. */
async function about(card, dialog) {
  asking = true;
  const result = await dialog.finally(() => (asking = false));
  if (queue.card?.id === card.id && queue.card.signature === card.signature) return result;
  if (result) toast(`“${card.phrase}” changed meanwhile, so nothing was decided.`);
  return null;
}

async function answer(spans, withAlike) {
  const { card } = queue;
  if (!ready()) return;
  const alike = withAlike && card.alike ? await about(card, chooseAlike(setup, card, spans)) : [];
  const why = [reason.value.trim(), ...spans.map((span) => span.comment)].filter(Boolean).join(" ");
  if (alike) queue.decide(spans, why, alike);
}

async function draw(withAlike) {
  const { card } = queue;
  const drawn = await about(card, drawAnswer(setup, card));
  if (drawn) answer(drawn.spans, withAlike || drawn.withAlike);
}

async function openDocument() {
  const { id, task, start, end } = queue.card;
  if (!(await sender.finished())) return;
  keepsHand = true;
  history.replaceState(null, "", `#${id}`);
  location.assign(`${setup.documents}${task}/#${start}-${end}`);
}

function hideNames(hidden) {
  view.hidesNames = hidden;
  byId("names").ariaPressed = String(hidden);
  if (queue.card) view.show(queue.card, queue.standing);
}

function toggleNames() {
  hideNames(!view.hidesNames);
  localStorage.setItem(HIDDEN_NAMES, view.hidesNames);
}

function askForReason() {
  reason.hidden = false;
  reason.focus();
}

function summary({ card, phrase = card.phrase, spans, ids }) {
  const named = (span) => (span.unknown ? "unknown" : span.label);
  const result = spans ? [...new Set(spans.map(named))].join(", ") || view.nothing : "later";
  return `Last: “${phrase}” → ${result}${ids.length > 1 ? `, ${ids.length} times` : ""}`;
}

function update() {
  const { card, cards, standing, ahead, last } = queue;
  if (card?.id !== shown?.id && scrollY) scrollTo(0, 0); // before drawing, so that it forces no layout
  const open = Math.max(standing.open - ahead, cards.length);
  const settling = sender.waiting.length > 0 || ahead > 0;
  const loading = settling || (standing.matching == null && open > 0);
  const withoutCard = standing.matching ? "held" : "empty";
  const part = card ? "bench" : loading ? "loading" : withoutCard;
  for (const id of ["bench", "loading", "held", "empty"]) byId(id).hidden = id !== part;
  for (const id of ["take", "later", "comment"]) byId(id).disabled = !card;
  byId("undo").disabled = !last;
  fill(byId("last"), last && summary(last));
  drawTally(standing.settled + ahead, open);
  if (byId("filters")) {
    besides ??= Math.max(firstCount - standing.open, 0);
    showCount(besides + open);
  }
  if (card?.id !== shown?.id) Object.assign(reason, { value: "", hidden: true });
  if (card && card !== shown) view.show(card, standing);
  shown = card;
  drawComing(cards, setup.wish.order);
  drawOutlook(standing, open);
}

const nth = (at) => (withAlike) =>
  queue.card.choices[at] && answer(queue.card.choices[at].spans, withAlike);
const answers = [
  { key: "Enter", id: "take", does: "Take the proposal", run: nth(0) },
  ...Array.from("123456789", (key, at) => ({
    key,
    shown: ["1", "…", "9"],
    does: !at && "Take that reading",
    run: nth(at),
  })),
  { key: "N", id: "no-entity", does: "No entity", run: (withAlike) => answer([], withAlike) },
  {
    key: "U",
    id: "unknown",
    does: "Unknown",
    run: (withAlike) => answer([{ ...queue.card.range, label: null, unknown: true }], withAlike),
  },
  { key: "E", id: "draw", does: "Draw another answer", run: draw },
];
const others = [
  { key: "S", id: "later", does: "Leave it for later", run: () => ready() && queue.later() },
  { key: "Z", also: ["Ctrl+Z"], id: "undo", does: "Undo", run: () => asking || queue.undo() },
  { key: "C", id: "comment", does: "Give a reason", run: askForReason },
  { key: "D", id: "whole", does: "Open the whole document", run: () => ready() && openDocument() },
  { key: "H", id: "names", does: "Hide or show names", run: toggleNames },
];
useKeys([
  ...answers.map(({ key, shown = [key], does, run }) => ({
    keys: [key, `Shift+${key}`],
    shown,
    does,
    group: "Decide",
    run: (name) => void (ready() && run(name !== key)),
  })),
  {
    keys: [],
    shown: ["Shift"],
    does: `With any of these: the alike ${setup.noun}s too`,
    group: "Decide",
  },
  ...others.map(({ key, also = [], does, run }) => ({
    keys: [key, ...also],
    shown: [key],
    does,
    group: "Queue",
    run: () => void run(),
  })),
]);
for (const { id, run } of answers)
  byId(id)?.addEventListener("click", ({ shiftKey }) => ready() && run(shiftKey));
for (const { id, run } of others) byId(id).addEventListener("click", run);
byId("keys").addEventListener("click", showKeys);
byId("filters")?.addEventListener(
  "change",
  async ({ target }) => (await sender.finished()) && target.form.submit(),
);
reason.addEventListener("keydown", (event) => {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") reason.value = "";
  reason.blur();
  reason.hidden = !reason.value;
});

queue.addEventListener("update", update);
queue.addEventListener("replaced", ({ detail: card }) => {
  deafUntil = performance.now() + MOMENT;
  toast(
    queue.card?.id === card.id
      ? `The readings of “${card.phrase}” have just changed.`
      : `“${card.phrase}” has just been settled, or gone to someone else.`,
  );
});
addEventListener("pagehide", () => keepsHand || queue.leave());
document.addEventListener("visibilitychange", () => document.hidden || queue.deal());
hideNames(localStorage.getItem(HIDDEN_NAMES) === "true");
if (!sender.waiting.length) queue.deal(); // or else it deals once they are sent
