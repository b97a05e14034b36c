/** The top bar's count of today's work, and of the work that is left. */

import { api } from "../api.js";
import { byId } from "../dom.js";

const duration = (seconds) =>
  seconds < 100 ? `${Math.max(1, Math.round(seconds))} s` : `${Math.round(seconds / 60)} min`;

/** @param {import("./desk.js").Desk} desk */
export function showPace({ project, layer }, desk) {
  const badge = document.querySelector(".screens [aria-current] .count");
  let left = Number(badge?.textContent.replace(/\D/g, "") ?? 0);
  let today = 0;

  const draw = () => {
    byId("progress").value = today / (today + left || 1);
    if (!badge) return;
    badge.textContent = left.toLocaleString("en");
    badge.hidden = !left;
  };
  const refresh = async () => {
    const since = new Date(new Date().setHours(0, 0, 0, 0)).toISOString();
    const query = new URLSearchParams({ layer: layer.name, since });
    const pace = await api("GET", `projects/${encodeURIComponent(project)}/my-pace?${query}`).catch(
      () => null,
    );
    if (!pace) return;
    today = pace.submitted;
    if (today)
      byId("pace").textContent =
        `${today} today${pace.seconds_each ? ` · ${duration(pace.seconds_each)} each` : ""}`;
    draw();
  };

  // Other people take tasks too, so between page loads the count that is left is an upper bound.
  const leave = (count) => {
    left = Math.max(0, count);
    draw();
  };
  desk.addEventListener("finished", () => leave(left - 1));
  desk.addEventListener("update", () => !desk.task && desk.idle === "done" && leave(0));
  desk.outbox.addEventListener("saved", ({ detail }) => detail.work?.submit && refresh());
  refresh();
}
