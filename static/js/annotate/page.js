/** The Annotate screen: its parts, wired together. */

import { byId, embedded, plural, toast } from "../dom.js";
import { showKeys, useKeys } from "../keys.js";
import { addControls, letter } from "../spans/controls.js";
import { SpanEditor } from "../spans/editor.js";
import { offerFrom } from "../spans/values.js";
import { Desk } from "./desk.js";
import { askBeforeSubmitting, askForFlag, askWhySkipped } from "./dialogs.js";
import { addFind } from "./find.js";
import { addGuidelines, drawLabelGuideline } from "./guidelines.js";
import { showPace } from "./pace.js";
import { drawByline, drawMarks } from "./panels.js";
import { showSaveState } from "./save-state.js";

const setup = embedded("setup");
const offer = offerFrom(setup.project, setup.layer.name, () => desk.task.document.time);
const editor = new SpanEditor(byId("text"), setup.layer, offer);
const desk = new Desk(setup, editor);
const find = addFind(byId("find"), editor);
const { view } = editor;

function submit() {
  const { spans, suggestions } = editor.marks;
  const untagged = view.tokenTags ? view.tokens.length - spans.length - suggestions.length : 0;
  if (!suggestions.length && untagged <= 0) return desk.submit();
  askBeforeSubmitting(
    { suggestions: suggestions.length, untagged, tokenTags: view.tokenTags },
    {
      review: () => {
        editor.pick(suggestions[0]);
        view.reveal(suggestions[0]);
      },
      drop: () => {
        editor.commit(editor.marks.spans, suggestions);
        desk.submit();
      },
      accept: () => {
        editor.acceptAll();
        desk.submit();
      },
    },
  );
}

function acceptAndSubmit() {
  editor.acceptAll();
  submit();
}

function skip() {
  if (desk.task.state === "submitted" && !desk.task.recheck)
    toast("This task is submitted. Enter goes on to the next.");
  else askWhySkipped((reason) => desk.skip(reason));
}

const flag = () => askForFlag(desk.task.note, (note) => desk.flag(note));
const back = {
  ...letter(editor, "B"),
  group: "Tasks",
  does: "Back to the task before",
  run: () => desk.back(),
};
const keys = [
  ...addControls(editor, { labels: byId("labels"), inspector: byId("inspector") }),
  { keys: ["Enter"], group: "Tasks", does: "Submit, and show the next", run: submit },
  {
    keys: ["Shift+Enter"],
    group: "Tasks",
    does: "Accept all suggestions and submit",
    run: acceptAndSubmit,
  },
  { ...letter(editor, "S"), group: "Tasks", does: "Skip, with a reason", run: skip },
  back,
  { ...letter(editor, "Shift+C"), group: "Tasks", does: "Flag the document", run: flag },
  ...addGuidelines(editor, !setup.finished.length),
  {
    keys: ["Ctrl+F"],
    group: "Move and select",
    does: "Find; Esc selects the match",
    run: find.open,
  },
];
const buttons = {
  submit,
  skip,
  flag,
  back: back.run,
  undo: () => editor.undo(),
  "accept-all": () => editor.acceptAll(),
  "open-find": find.open,
  keys: showKeys,
};
for (const [id, run] of Object.entries(buttons)) byId(id).addEventListener("click", () => run());

function drawAcceptAll() {
  const count = desk.task ? editor.marks.suggestions.length : 0;
  byId("accept-all").hidden = !count;
  byId("accept-all").textContent = `Accept ${plural(count, "suggestion")}`;
}

// One edit may update the editor several times, and the panels are drawn once for it.
let drawing = false;
editor.addEventListener("update", () => {
  if (drawing) return;
  drawing = true;
  queueMicrotask(() => {
    drawing = false;
    drawAcceptAll();
    drawLabelGuideline(editor);
    drawMarks(editor);
  });
});

desk.addEventListener("opening", () => {
  find.close();
  byId("desk").hidden = false;
  byId("page").scrollTop = 0;
  view.element.focus({ preventScroll: true });
});

desk.addEventListener("update", () => {
  const { task, idle } = desk;
  useKeys(task ? keys : [back]);
  byId("desk").hidden = !task;
  byId("all-done").hidden = Boolean(task) || idle !== "done";
  byId("waiting").hidden = Boolean(task) || idle === "done";
  byId("waiting-reason").textContent =
    idle.status === 401 ? "Sign in again to go on." : idle.message;
  for (const id of ["submit", "skip", "undo"]) byId(id).disabled = !task;
  byId("back").disabled = !desk.queue.before(task);
  drawAcceptAll();
  if (task) drawByline(task);
});

showSaveState(desk);
desk.start(setup.task).then(() => showPace(setup, desk));
