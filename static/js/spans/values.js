/** Asking the server what value some words plainly have. */

import { api } from "../api.js";

/**
 * The `offer` that a span editor takes.
 * @param {() => string | null} eventTime of the document that is open
 */
export const offerFrom = (project, layer, eventTime) => async (quotes) => {
  const path = `projects/${encodeURIComponent(project)}/values`;
  return (await api("POST", path, { layer, time: eventTime(), quotes })).values;
};

/** Give new spans the values that are offered for them. Where none is, the value is unknown. */
export async function offerValues(editor, spans) {
  const { marks, labels, text } = editor;
  const lacksValue = (span) => span.value == null && !span.value_unknown;
  const asked = spans.filter(
    (span) => labels.byName.get(span.label)?.value_kind && lacksValue(span),
  );
  if (!asked.length || !editor.offer) return;
  const quotes = asked.map((span) => ({ label: span.label, text: text.quote(span) }));
  const values = await editor.offer(quotes).catch(() => null); // an offer is only a convenience
  if (!values || marks !== editor.marks) return;
  const valued = (span, value) => ({
    ...span,
    ...(value === null ? { value_unknown: true } : { value }),
  });
  editor.amend(new Map(asked.map((span, i) => [span, valued(span, values[i])])));
}
