/** Settings: asking before what cannot be undone, and finding a row by typing. */

import { h, modal } from "./dom.js";

// A button with data-confirm submits its form only once the warning there has been read.
let confirmed = null;
document.addEventListener("submit", (event) => {
  const { submitter, target: form } = event;
  const warning = submitter?.dataset.confirm;
  if (!warning || submitter === confirmed) return;
  event.preventDefault();
  const goOn = () => {
    confirmed = submitter;
    form.requestSubmit(submitter);
    confirmed = null;
  };
  const dialog = modal(
    `${submitter.ariaLabel ?? submitter.textContent}?`,
    {},
    h("p", {}, warning),
    h(
      "footer",
      {},
      h("button", { onclick: () => dialog.close() }, "Cancel"),
      h("button", { class: "primary", onclick: goOn }, "Go on"),
    ),
  );
});

// A field with data-filters hides the rows of that table body which lack what is typed.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.filters) return;
  const wanted = target.value.trim().toLowerCase();
  for (const row of document.getElementById(target.dataset.filters).rows) {
    row.hidden = !row.textContent.toLowerCase().includes(wanted);
  }
});
