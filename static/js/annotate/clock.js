/** The time that a person spends at work: the gaps between their actions, unless they were away. */

const AWAY = 60_000; // a longer gap is a break, and counts only as this long

export class Clock {
  #spent = 0;
  #last = performance.now();

  constructor() {
    for (const type of ["keydown", "pointerdown", "wheel"]) {
      addEventListener(type, () => this.#tick(), { capture: true, passive: true });
    }
    document.addEventListener("visibilitychange", () => {
      if (document.hidden) this.#tick();
      else this.#last = performance.now();
    });
  }

  #tick() {
    const now = performance.now();
    this.#spent += Math.min(now - this.#last, AWAY);
    this.#last = now;
  }

  startAt(seconds) {
    this.#spent = seconds * 1000;
    this.#last = performance.now();
  }

  get seconds() {
    return Math.round(this.#spent / 100) / 10;
  }
}
