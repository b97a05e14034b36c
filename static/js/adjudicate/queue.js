/**
 * The adjudicator's hand of cards. A key moves on at once; the decision is sent behind it, and the
 * hand is dealt again after that. It fires "update" when anything that the page shows has changed,
 * and "replaced" when the first card has changed without a key.
 */

import { api } from "../api.js";
import { toast } from "../dom.js";
import { localized, moved } from "./excerpts.js";

const SIZE = 12;
const KEPT = 3; // cards that stay in place when the order changes
const LOW = 8;
const RENEW = 15_000;
const SOON = 2500; // by when a worker has usually learned from a decision

export class Queue extends EventTarget {
  cards = [];
  /** How the queue stood when the hand was last dealt. Null before that. */
  standing = null;
  /** What can be undone, the latest last. */
  done = [];
  #unsent = new Set();
  #leaving = new Set(); // ids answered since the hand was asked for
  #wanted; // a card to be dealt first
  #undos = { asked: 0, sent: 0 };
  #dealing = false;
  #again = false;
  #timer;

  /** @param {import("./sender.js").Sender} sender */
  constructor({ source, wish }, sender, first) {
    super();
    Object.assign(this, { source, wish, sender });
    this.#wanted = first;
    sender.addEventListener("idle", () => this.deal(SOON));
  }

  get card() {
    return this.cards[0];
  }

  /** Conflicts that are settled here, but not yet in `standing`. */
  get ahead() {
    return this.done
      .filter((entry) => entry.settles && !entry.counted)
      .reduce((sum, { ids }) => sum + ids.length, 0);
  }

  /** @param {number[]} alike other conflicts that get the same answer */
  decide(spans, reason, alike = []) {
    const { card } = this;
    const body = {
      spans: moved(card.source.quoted(spans), card.offset),
      reason,
      signature: card.signature,
      alike,
    };
    const entry = {
      card,
      spans,
      ids: [card.id, ...alike],
      settles: true,
      request: ["PUT", card.url, body],
    };
    this.#play(entry, `The decision on “${card.phrase}”`, async () => {
      const { step, left_out: left } = await api(...entry.request);
      entry.step = step;
      if (left)
        toast(
          `${left} of the alike places had changed, or the answer did not fit. They stay as they were.`,
        );
    });
  }

  later() {
    const { card } = this;
    const entry = { card, ids: [card.id] };
    this.#play(
      entry,
      `Leaving “${card.phrase}” for later`,
      () => card.later && api("POST", card.later),
    );
  }

  #play(entry, what, send) {
    this.cards = this.cards.filter(({ id }) => !entry.ids.includes(id));
    this.done.push(entry);
    this.#unsent.add(entry);
    for (const id of entry.ids) this.#leaving.add(id);
    this.sender.add({
      what,
      send: async () => {
        await send();
        this.#unsent.delete(entry);
      },
      kept: () => ({ request: entry.request, undone: entry.undone }),
      refused: () => {
        this.#unsent.delete(entry);
        this.done = this.done.filter((each) => each !== entry);
        this.#tell("update");
      },
    });
    this.#tell("update");
    if (this.cards.length < LOW) this.deal();
  }

  /** Before anything is done on this page, the decision that the server remembers. */
  get last() {
    const { last } = this.standing ?? {};
    return this.done.at(-1) ?? (last && { ...last, ids: [last.id] });
  }

  undo() {
    const entry = this.last;
    if (!entry) return toast("There is nothing to undo.");
    this.done.pop();
    entry.undone = true;
    this.standing.last = null;
    if (!entry.card || (entry.settles && entry.counted)) {
      this.standing.open += entry.ids.length;
      this.standing.settled -= entry.ids.length;
    }
    this.#undos.asked++;
    if (entry.card)
      this.cards = [entry.card, ...this.cards.filter(({ id }) => id !== entry.card.id)];
    else this.#wanted = entry.id;
    const sent = () => this.#undos.sent++;
    this.sender.add({
      what: `Undoing “${(entry.card ?? entry).phrase}”`,
      send: async () => {
        if (entry.step) await api("DELETE", `steps/${entry.step}`);
        sent();
      },
      kept: () => ({ request: entry.step && ["DELETE", `steps/${entry.step}`] }),
      refused: sent,
    });
    this.#tell("update");
  }

  /** Ask for a new hand, and again after a pause, which renews the leases. */
  async deal(pause = RENEW) {
    this.#again = true;
    if (this.#dealing) return;
    this.#dealing = true;
    clearTimeout(this.#timer);
    while (this.#again) {
      this.#again = false;
      try {
        await this.#dealOnce();
      } catch (error) {
        if (!this.card) toast(`No conflict can be fetched. ${error.message}`);
        pause = SOON;
      }
    }
    this.#dealing = false;
    this.#timer = setTimeout(() => document.hidden || this.deal(), pause);
  }

  async #dealOnce() {
    const undos = this.#undos.sent;
    const sent = [...this.done];
    const unsent = [...this.#unsent].map(({ card }) => card.id).slice(0, 30);
    const keep = [this.#wanted, ...this.cards.slice(0, KEPT).map(({ id }) => id)].filter(Boolean);
    this.#leaving = new Set([...this.#unsent].flatMap(({ ids }) => ids));
    const hand = await api("POST", this.source, {
      ...this.wish,
      keep: [...keep, ...unsent],
      size: SIZE + unsent.length,
    });
    if (this.#undos.asked !== undos) return; // it may know nothing of that undo; another hand follows
    if (this.standing && this.#leaving.size) {
      // The hand may or may not count what was on its way meanwhile, so the older counts stay.
      Object.assign(hand, { open: this.standing.open, settled: this.standing.settled });
    } else for (const entry of sent) entry.counted = true;
    const shown = this.card;
    const cards = hand.cards.filter(({ id }) => !this.#leaving.has(id)).map(localized);
    if (shown && !this.#wanted && !keep.includes(shown.id)) {
      // The person has outrun the request, and what they are reading must stay.
      this.cards = [shown, ...cards.filter(({ id }) => id !== shown.id)];
      this.#again = true;
    } else this.cards = cards;
    if (shown && !this.#wanted) this.#holdStill(shown);
    this.#wanted = null;
    this.standing = hand;
    this.#tell("update");
  }

  /** A new proposal must not renumber the readings that the person is looking at. */
  #holdStill(shown) {
    if (this.card?.id === shown.id && this.card.signature === shown.signature) {
      const evidence = ({ alike, precedents, gold }) => ({ alike, precedents, gold });
      const news =
        this.card.offset === shown.offset &&
        JSON.stringify(evidence(this.card)) !== JSON.stringify(evidence(shown));
      this.cards[0] = news ? { ...shown, ...evidence(this.card) } : shown;
    } else this.#tell("replaced", shown);
  }

  /** Give the hand back, for other adjudicators. */
  leave() {
    api("POST", this.source, { ...this.wish, size: 0 }, { keepalive: true }).catch(() => {});
  }

  #tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
