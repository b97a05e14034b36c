/** The Copy button beside a link or a token that is shown once. */

import { byId } from "./dom.js";

byId("copy-secret").addEventListener("click", async ({ target }) => {
  const field = byId("secret");
  field.select();
  // Browsers give the clipboard only to https and loopback pages.
  await navigator.clipboard?.writeText(field.value);
  target.textContent = navigator.clipboard ? "Copied" : "Press Ctrl+C";
});
