/** What every page needs: the CSRF token on htmx's requests, and menus that close. */

document.addEventListener("htmx:config:request", ({ detail }) => {
  const token = document.querySelector("meta[name=csrf-token]").content;
  detail.ctx.request.headers["X-CSRFToken"] = token;
});

const openMenus = () => document.querySelectorAll("details.menu[open]");

document.addEventListener("click", ({ target }) => {
  for (const menu of openMenus()) menu.open = menu.contains(target);
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") for (const menu of openMenus()) menu.open = false;
});
