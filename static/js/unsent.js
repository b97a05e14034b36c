/**
 * What the server does not have yet, in the browser's storage, where it outlives a closed tab and a
 * crash. Each tab has keys of its own, so that none writes over another's.
 */

export class Unsent {
  #tab = crypto.getRandomValues(new Uint32Array(2)).join("");

  /** @param {string} prefix of every key: it keeps kinds of work, people and layers apart */
  constructor(prefix) {
    this.prefix = prefix;
  }

  /**
   * Take over what other tabs left. If one is still open, sending its work twice is harmless.
   * @param {(value: any) => boolean} take true once this tab has stored the value as its own
   */
  adopt(take) {
    withStorage((storage) => {
      for (const key of Object.keys(storage).filter((each) => each.startsWith(this.prefix))) {
        if (take(JSON.parse(storage.getItem(key)))) storage.removeItem(key);
      }
    });
  }

  /** @returns {boolean} whether it was stored */
  put(id, value) {
    return withStorage((storage) => storage.setItem(this.#key(id), JSON.stringify(value)));
  }

  remove(id) {
    return withStorage((storage) => storage.removeItem(this.#key(id)));
  }

  #key(id) {
    return `${this.prefix}${id}:${this.#tab}`;
  }
}

function withStorage(use) {
  try {
    use(localStorage);
    return true;
  } catch {
    return false; // it is full, or turned off
  }
}
