/** The Documents screen: ticking rows, the keys, and carrying a search from tab to tab. */

import { byId } from "./dom.js";
import { useKeys } from "./keys.js";

const search = byId("filters").elements.q;

document.addEventListener("change", ({ target }) => {
  if (target.type !== "checkbox" || target.form?.id !== "bulk") return;
  const boxes = [...target.form.querySelectorAll("[name=ticked]")];
  const all = byId("tick-all");
  if (target === all) for (const box of boxes) box.checked = all.checked;
  const ticked = boxes.filter((box) => box.checked).length;
  all.checked = ticked === boxes.length;
  all.indeterminate = ticked > 0 && !all.checked;
  byId("scope").textContent = ticked ? `With the ${ticked} ticked:` : "With all of them:";
});

for (const tab of document.querySelectorAll("[data-keeps-search]")) {
  tab.addEventListener("click", () => {
    tab.search = search.value ? new URLSearchParams({ q: search.value }) : "";
  });
}

const follow = (rel) => () => document.querySelector(`a[rel=${rel}]`)?.click();

useKeys([
  { keys: ["/"], does: "Search", group: "Documents", run: () => search.select() },
  { keys: ["N"], does: "Next page", group: "Documents", run: follow("next") },
  { keys: ["P"], does: "Previous page", group: "Documents", run: follow("prev") },
]);
