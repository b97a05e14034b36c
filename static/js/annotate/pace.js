/** The top bar's count of today's work, and of the work that is left. */

import { api } from "../api.js";
import { firstCount, showCount } from "../badge.js";
import { byId } from "../dom.js";

const TRUSTED = 60_000; // ms for which the page counts by itself, before it asks the server again

const duration = (seconds) =>
  seconds < 100 ? `${Math.max(1, Math.round(seconds))} s` : `${Math.round(seconds / 60)} min`;

/** @param {import("./desk.js").Desk} desk */
export function showPace({ project, layer }, desk) {
  let [left, today, each, asked] = [firstCount, 0, null, 0];

  const draw = () => {
    if (today)
      byId("pace").textContent = `${today} today${each ? ` · ${duration(each)} each` : ""}`;
    byId("progress").value = today / (today + left || 1);
    showCount(left);
  };
  const refresh = async () => {
    asked = Date.now();
    const since = new Date(new Date().setHours(0, 0, 0, 0)).toISOString();
    const query = new URLSearchParams({ layer: layer.name, since });
    const pace = await api("GET", `projects/${encodeURIComponent(project)}/my-pace?${query}`).catch(
      () => null,
    );
    if (!pace) return;
    [today, each] = [pace.submitted, pace.seconds_each];
    draw();
  };

  // Other people take tasks too, so between page loads the count that is left is an upper bound.
  const leave = (count) => {
    left = Math.max(0, count);
    draw();
  };
  desk.addEventListener("submitted", () => (today += 1));
  desk.addEventListener("finished", () => leave(left - 1));
  desk.addEventListener("update", () => !desk.task && desk.idle === "done" && leave(0));
  desk.outbox.addEventListener("saved", ({ detail }) => {
    if (detail.work?.submit && (!each || Date.now() - asked > TRUSTED)) refresh();
  });
  requestAnimationFrame(() => setTimeout(refresh)); // once the text is on the screen
}
