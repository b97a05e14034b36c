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

export const byId = (id) => document.getElementById(id);

/** What a template's `json_script` holds. */
export const embedded = (id) => JSON.parse(byId(id).textContent);

export const plural = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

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
