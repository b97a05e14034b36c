/** Making elements. Strings always become text, never markup. */

/**
 * An element. A property named `onclick` is a listener; false and null leave an attribute out.
 * @param {string} tag
 * @param {Record<string, unknown>} [attributes]
 * @param {...(Node | string | false | null | undefined | (Node | string)[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

/** Replace an element's children, leaving out those that are false or null. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(2).filter(Boolean));
  return element;
}

/** Make these an element's children. Those that it has stay put, and are not laid out again. */
export function arrange(element, children) {
  const wanted = new Set(children);
  for (const child of [...element.children]) if (!wanted.has(child)) child.remove();
  let next = element.firstChild;
  for (const child of children) {
    if (child === next) next = next.nextSibling;
    else element.insertBefore(child, next);
  }
}

export const byId = (id) => document.getElementById(id);

/** What a template has put in with `embed`. */
export const embedded = (id) => JSON.parse(byId(id).textContent);

/** 12,345. The first call of `toLocaleString` would hold up a page's first frame. */
export const grouped = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export const plural = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

const toastElement = document.body.appendChild(h("div", { class: "toast", role: "status" }));
let toastTimer;

/** Say something for a few seconds, to the eye and to a screen reader. */
export function toast(message) {
  toastElement.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toastElement.replaceChildren(), 2500 + message.length * 40);
}

/**
 * Show a dialog that is gone once it is closed.
 * @returns {HTMLDialogElement}
 */
export function modal(title, attributes, ...children) {
  const dialog = h("dialog", { "aria-label": title, ...attributes }, h("h2", {}, title), children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
