/** One whole document: its gold in the editor, saved at each change, beside every annotator's work. */

import { HIDDEN_NAMES, nameless } from "../adjudicate/names.js";
import { Sender } from "../adjudicate/sender.js";
import { api } from "../api.js";
import { byId, embedded, fill, h, plural, toast } from "../dom.js";
import { caps, showKeys, useKeys } from "../keys.js";
import { addControls, letter } from "../spans/controls.js";
import { SpanEditor } from "../spans/editor.js";
import { meaning, onlyIn } from "../spans/meaning.js";
import { identity, sameRange } from "../spans/ranges.js";
import { offerFrom } from "../spans/values.js";
import { AnnotatorLayers } from "./layers.js";
import * as panels from "./panels.js";

const setup = embedded("setup");
let { task } = setup;
let sent = []; // the gold, as the server will have it once all is sent
let edits = 0;

const sender = new Sender(byId("problems"), setup.owner);
const editor = new SpanEditor(
  byId("gold"),
  setup.layer,
  offerFrom(setup.project, setup.layer.name, () => task.time),
);
const controls = addControls(editor, { labels: byId("labels"), inspector: byId("inspector") });
const layers = new AnnotatorLayers(byId("layers"), setup.layer, { pick: goTo, changed: reload });

const waitsForReview = () => task.state === "review" || task.flagged;
const cameFromQueue =
  document.referrer.startsWith(location.origin) &&
  new URL(document.referrer).pathname === setup.queue;
const hidesNames = cameFromQueue && localStorage.getItem(HIDDEN_NAMES) === "true";

function show() {
  if (hidesNames) task = nameless(task);
  const gold = task.gold.map(({ span }) => span);
  if (!editor.marks || meaning(gold) !== meaning(sent)) {
    const { target } = editor;
    editor.open({ text: task.text, tokens: task.tokens, sentences: task.sentences, spans: gold });
    sent = editor.marks.spans;
    if (target) pick(target);
  }
  editor.view.highlight("found", task.conflicts);
  CSS.highlights.get("found").priority = -1; // under the selection
  layers.show(task);
  const note = task.conflicts.length
    ? `Tinted: ${plural(task.conflicts.length, "open conflict")}`
    : task.state === "open" && "Agreed spans wait for all the annotators";
  fill(byId("gold-note"), note || plural(gold.length, "span"));
  fill(byId("state"), panels.state(task, setup));
  fill(byId("facts"), panels.facts(task, setup));
  fill(byId("history"), panels.events(task, editor.text, undo));
  byId("approve").hidden = !waitsForReview();
  fill(
    byId("approve"),
    task.state === "review" ? "Approve" : "Clear the flag",
    h("kbd", { "aria-hidden": "true" }, "↵"),
  );
  byId("skip").hidden = !(waitsForReview() && task.next_review);
  showOrigin();
}

function showOrigin() {
  const { current } = editor;
  const found = current && task.gold.find(({ span }) => identity(span) === identity(current));
  fill(byId("origin"), found && panels.origin(found));
}

function pick(range) {
  const span = editor.marks.spans.find((each) => sameRange(each, range));
  if (span) editor.pick(span);
  else editor.select({ start: range.start, end: range.end });
}

function goTo(range) {
  pick(range);
  editor.view.reveal(range, "center");
  editor.view.element.focus({ preventScroll: true });
}

/** Gold keeps no comments, so one that is typed on a span is the reason for the decision. */
function save() {
  const now = editor.marks.spans;
  const [added, removed] = [onlyIn(now, sent), onlyIn(sent, now)].map((spans) =>
    editor.text.quoted(spans),
  );
  if (!added.length && !removed.length) return;
  const reason = [...new Set(added.map((span) => span.comment).filter(Boolean))].join(" ");
  sent = now;
  send(
    `The change to “${editor.text.brief(added[0] ?? removed[0])}”`,
    "PATCH",
    `tasks/${task.id}/gold`,
    { added, removed, reason },
  );
}

function send(what, ...request) {
  edits++;
  fill(byId("saved"), "Saving…");
  sender.addRequest({ what, request });
}

function undo(step) {
  send("The undo", "DELETE", `steps/${step}`);
}

async function reload() {
  const before = edits;
  const fresh = await api("GET", `tasks/${task.id}`).catch((error) =>
    toast(`The page may be out of date. ${error.message}`),
  );
  if (!fresh || edits !== before) return;
  task = fresh;
  show();
}

async function leave(go) {
  if (await sender.finished()) go();
}

const toReview = (id) => location.assign(id ? `${setup.documents}${id}/` : setup.reviews);
const toQueue = () => leave(() => (cameFromQueue ? history.back() : location.assign(setup.queue)));

function approve() {
  if (!waitsForReview()) return;
  const { id, revision } = task;
  let next;
  leave(() => {
    sender.add({
      what: "The approval",
      send: async () => (next = await api("POST", `tasks/${id}/approve`, { revision })),
    });
    leave(() => toReview(next.next_review));
  });
}

const back = letter(editor, "D");
useKeys([
  {
    keys: ["Enter"],
    group: "Document",
    does: "Approve, and open the next to review",
    run: approve,
  },
  ...controls,
  { ...back, group: "Document", does: "Back to the queue", run: toQueue },
]);
fill(byId("to-queue"), caps(back.shown[0]), cameFromQueue ? "Back to the queue" : "Conflicts");
byId("to-queue").addEventListener("click", toQueue);
byId("approve").addEventListener("click", approve);
byId("skip").addEventListener("click", () => leave(() => toReview(task.next_review)));
byId("keys").addEventListener("click", showKeys);
editor.addEventListener("change", save);
editor.addEventListener("update", () => {
  showOrigin();
  layers.follow(editor.target);
});
sender.addEventListener("idle", () => {
  fill(byId("saved"), byId("problems").children.length ? "" : "Saved");
  reload();
});

show();
const [start, end] = location.hash.slice(1).split("-").map(Number);
if (start < end && end <= editor.text.length) goTo({ start, end });
else editor.view.element.focus({ preventScroll: true });
