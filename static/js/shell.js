/** What every page needs: the CSRF token on htmx's requests, and menus that close. */

import { csrfHeader } from "./api.js";

document.addEventListener("htmx:config:request", ({ detail }) => {
  Object.assign(detail.ctx.request.headers, csrfHeader());
});

const openMenus = () => document.querySelectorAll("details.menu[open]");

document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) menu.open = menu.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") for (const menu of openMenus()) menu.open = false;
});
