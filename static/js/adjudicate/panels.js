/** What is said of the queue as a whole. `open` counts what this page has yet to send as settled. */

import { byId, fill, grouped, h, plural } from "../dom.js";

const COMING = 6;
const ORDERS = { uncertain: ", least certain first", document: ", by document" };

export function drawTally(settled, open) {
  const total = settled + open;
  fill(byId("tally"), total > 0 && `${grouped(settled)} of ${grouped(total)} settled`);
  Object.assign(byId("progress"), { max: total || 1, value: settled, hidden: !total });
}

export function drawComing(cards, order) {
  const line = ({ phrase, kind }) =>
    h("li", {}, h("span", { class: "truncate", dir: "auto" }, phrase), h("span", {}, kind));
  fill(
    byId("coming"),
    h("h2", {}, `Next${ORDERS[order] ?? ""}`),
    cards.length > 1
      ? h("ul", { class: "list" }, cards.slice(1, COMING + 1).map(line))
      : h("p", { class: "muted" }, "Nothing more for now."),
  );
}

export function drawOutlook({ expected_wrong: expected, checked }, open) {
  if (expected == null) return fill(byId("outlook"));
  const wrong = Math.min(expected, open);
  const figure = wrong < 1 ? "under 1" : `about ${grouped(Math.round(wrong))}`;
  fill(
    byId("outlook"),
    h("h2", {}, "When to stop"),
    h(
      "p",
      {},
      `Likely wrong, of ${plural(open, "proposal")} left: `,
      h("b", { class: "nowrap" }, figure),
    ),
    !checked &&
      h("p", { class: "muted small" }, "Unchecked: too few decisions have tested the confidence."),
  );
}
