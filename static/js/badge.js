/** The count of waiting work, beside the current screen's name in the top bar. */

import { grouped } from "./dom.js";

const badge = document.querySelector(".screens [aria-current] .count");

/** The count that the server drew. */
export const firstCount = Number(badge?.textContent.replace(/\D/g, "") ?? 0);

export function showCount(count) {
  if (!badge) return;
  badge.textContent = grouped(count);
  badge.hidden = !count;
}
