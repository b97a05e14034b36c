/** Calls to the API, with the page's login. */

export class ApiError extends Error {
  /** @param {number} status 0 when no answer came */
  constructor(status, body = {}) {
    super(body.detail ?? (status ? `The server answered ${status}.` : "There is no connection."));
    this.status = status;
    this.body = body;
  }
}

/** Whether the same request may well succeed later. */
export const isPassing = ({ status }) => [0, 401, 408, 429].includes(status) || status >= 500;

export const RETRY = 2000; // ms before such a request is sent again
export const SLOW = 3000; // after which a save counts as stuck
const PATIENCE = 30_000;

const csrfMeta = (page) => page.querySelector("meta[name=csrf-token]");

/** The header that a request needs if it changes anything. */
export const csrfHeader = () => ({ "X-CSRFToken": csrfMeta(document).content });

/**
 * @param {string} method
 * @param {string} path under /api/v1/
 * @param {unknown} [body]
 * @param {RequestInit} [options] for `fetch`
 * @returns {Promise<any>} the answer's JSON, or null if it has none
 * @throws {ApiError}
 */
export async function api(method, path, body, options = {}) {
  const send = () =>
    fetch(`/api/v1/${path}`, {
      method,
      headers: { "Content-Type": "application/json", ...csrfHeader() },
      body: body === undefined ? undefined : JSON.stringify(body),
      redirect: "error", // a login page is not an answer
      signal: AbortSignal.timeout(PATIENCE),
      ...options,
    });
  let response;
  try {
    response = await send();
    if (response.status === 403) {
      await renewCsrfToken();
      response = await send();
    }
    if (response.ok) return response.status === 204 ? null : await response.json();
  } catch {
    throw new ApiError(0);
  }
  throw new ApiError(response.status, await response.json().catch(() => ({})));
}

/** Signing in again, in another tab, changes the token. Every page carries the new one. */
async function renewCsrfToken() {
  const html = await (await fetch(location.href)).text();
  const meta = csrfMeta(new DOMParser().parseFromString(html, "text/html"));
  if (meta) csrfMeta(document).content = meta.content;
}
