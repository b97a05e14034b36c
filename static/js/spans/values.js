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
