/** Two versions of one annotation, as from two tabs. The person chooses, unless they say the same. */

import { onlyIn } from "../spans/meaning.js";
import { askAboutClash } from "./dialogs.js";

/**
 * @param {import("./desk.js").Desk} desk with the task open
 * @param {import("./outbox.js").Entry} entry whose save was answered with the other version
 */
export function resolveClash(desk, entry) {
  const { editor, outbox, task } = desk;
  const saved = entry.refusal.body;
  const own = editor.marks.spans;
  const savedNote = saved.state === "skipped" ? "" : saved.note;
  const [mine, theirs] = [onlyIn(own, saved.spans), onlyIn(saved.spans, own)];
  const both = editor.rules.addWhereFree(own, theirs);
  const notes = task.note === savedNote ? [] : [task.note, savedNote];
  const keep = (choice) => {
    task.note = {
      mine: task.note,
      theirs: savedNote,
      both: [...new Set([task.note, savedNote])].join(" ").trim(),
    }[choice];
    if (saved.state === "submitted") task.state = saved.state;
    if (choice === "mine") desk.save();
    else editor.commit(choice === "both" ? both.spans : saved.spans);
    outbox.rebase(entry, saved.revision);
    desk.dispatchEvent(new Event("update"));
  };
  if (!mine.length && !theirs.length && !notes.length) return keep("mine");
  askAboutClash(
    editor,
    { mine, theirs, notes, overlapping: theirs.length - both.added.length },
    keep,
  );
}
