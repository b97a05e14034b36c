/** Hiding who annotated, so that it cannot sway a decision. */

export const HIDDEN_NAMES = "goldspan:hide-names";

/** A whole document, with "Annotator 1" and so on for the names. */
export function nameless(task) {
  const aliases = new Map(
    task.annotations.map(({ annotator }, at) => [annotator, `Annotator ${at + 1}`]),
  );
  const alias = (name) => aliases.get(name) ?? name;
  return {
    ...task,
    annotations: task.annotations.map((work) => ({ ...work, annotator: alias(work.annotator) })),
    gold: task.gold.map((each) => ({ ...each, annotators: each.annotators.map(alias) })),
    history: task.history.map((event) => (event.step ? event : { ...event, by: alias(event.by) })),
  };
}
