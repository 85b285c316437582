import { endsAccess, get, isOutage, path } from "../core/api.js";
import { Signal } from "../core/signal.js";
import { socket } from "../core/socket.js";
import { join, Reading } from "./reading.js";

/** In events. The first page is short, so that the end is drawn at once. */
const FIRST_PAGE = 50;
const PAGE = 150;
const MAX_ITEMS = 500;
const MAX_CHARS = 3_000_000;
/** Neighbours that are this small together become one page, so a flood of one tool's output takes few. */
const SMALL = { items: 100, chars: 500_000 };
const RETRY_MILLIS = 2000;
/**
 * With more than this in a second, the reel looks at the log's end now and then, instead of taking
 * it all. A busy page reads slowly, so these must be less than a slow one can draw.
 */
const FLOOD = { chars: 2_000_000, events: 200 };
/** What a piece of streamed text costs, in events. */
const PIECE = 0.1;
const PIECES = ["message.delta", "reasoning.delta", "tool.output", "check.output"];

/**
 * A bounded stretch of a session's conversation, which winds either way. While it holds the log's
 * end, it takes new events as they come. So a session of any length costs the page the same.
 */
export class Reel {
  changed = new Signal(null);
  loaded = false;
  hasEarlier = false;
  hasLater = false;
  flooded = false;
  /** The reader is at the end, so old pages may go to make room for new ones. */
  pinned = true;
  /** The last page that was fetched had only more of what was in view. */
  stalled = false;
  /** @type {Error | undefined} */
  error;
  #session;
  /** They follow each other with no gap.
   * @type {TurnPage[]} */
  #pages = [];
  /** What has come since the last page.
   * @type {Reading | undefined} */
  #live;
  #liveCost = { events: 0, chars: 0 };
  /** Rises whenever the reel starts over, which voids the answers that are still to come. */
  #round = 0;
  #winding = false;
  #second = { start: 0, chars: 0, events: 0 };

  /** @param {string} session */
  constructor(session) {
    this.#session = session;
  }

  /** All that it holds, as one page.
   * @returns {TurnPage | undefined} */
  page() {
    const pages = this.#live ? [...this.#pages, this.#live.page()] : this.#pages;
    return pages.length > 0 ? pages.reduce(join) : undefined;
  }

  close() {
    this.#round++;
    socket.follow(null);
  }

  /** Starts over at the log's end. */
  toEnd() {
    this.close();
    this.#winding = false;
    return this.#wind({ maxEvents: FIRST_PAGE }, (page) => {
      this.#pages = [];
      this.loaded = this.pinned = true;
      this.hasEarlier = page.more;
      this.hasLater = this.stalled = false;
      this.#follow(page);
    });
  }

  earlier() {
    const before = this.#pages[0]?.firstSeq;
    if (!this.hasEarlier || before === undefined) return;
    this.#wind({ before, maxEvents: PAGE }, (page) => {
      if (this.#pages[0]?.firstSeq !== before) return;
      const [next, ...rest] = this.#pages;
      this.stalled = sizeOf(join(page, next)).items === sizeOf(next).items && page.turns.length < 2;
      this.#pages = [...packed(page, next), ...rest];
      this.hasEarlier = page.more;
      this.#trim(this.pinned ? "start" : "end");
    });
  }

  later() {
    const after = this.#pages.at(-1)?.lastSeq;
    if (!this.hasLater || after === undefined) return;
    this.#wind({ after, maxEvents: PAGE }, (page) => {
      this.hasLater = page.more;
      if (page.more) this.#push(page);
      else this.#follow(page);
      this.#trim("start");
    });
  }

  /** Fetches a page, and again until an outage is over.
   * @param {Record<string, number>} query
   * @param {(page: TurnPage) => void} take */
  async #wind(query, take) {
    if (this.#winding) return;
    const round = this.#round;
    const search = Object.entries(query).map((pair) => pair.join("="));
    this.#winding = true;
    try {
      const page = await get(`${path`/v1/sessions/${this.#session}/turns`}?${search.join("&")}`);
      if (round !== this.#round) return;
      this.error = undefined;
      take(page);
    } catch (error) {
      if (round !== this.#round) return;
      this.#fail(/** @type {Error} */ (error), () => this.#wind(query, take));
    }
    this.#winding = false;
    this.changed.set(null);
  }

  /** @param {Error} error
   * @param {() => void} again */
  #fail(error, again) {
    this.error = error;
    if (endsAccess(error)) {
      this.#pages = [];
      this.#live = undefined;
    } else if (isOutage(error)) this.#after(RETRY_MILLIS, again);
  }

  /** Unless the reel starts over first.
   * @param {number} millis
   * @param {() => void} step */
  #after(millis, step) {
    const round = this.#round;
    return setTimeout(() => {
      if (round !== this.#round) return;
      step();
      this.changed.touch();
    }, millis);
  }

  /** @param {TurnPage} last the page that ends where the log does */
  #follow(last) {
    const live = new Reading(last);
    this.#live = live;
    this.#turnPage();
    const calm = this.#after(1500, () => {
      this.flooded = false;
    });
    const follower = {
      session: this.#session,
      cursor: last.lastSeq,
      onEvent: (/** @type {LogEvent} */ event, /** @type {number} */ chars) => {
        if (event.seq <= follower.cursor) return;
        follower.cursor = event.seq;
        live.apply(event);
        const events = PIECES.includes(event.type) ? PIECE : 1;
        this.#liveCost.events += events;
        this.#liveCost.chars += chars;
        if (this.#liveCost.events > PAGE || this.#liveCost.chars > SMALL.chars) {
          this.#turnPage();
          this.#trim(this.pinned ? "start" : "end");
        }
        if (!this.hasLater && this.#isFlood(events, chars)) {
          clearTimeout(calm);
          this.#pause();
        }
        this.changed.touch();
      },
      onRefusal: (/** @type {Error} */ problem) => {
        this.#fail(problem, () => this.toEnd());
        this.changed.touch();
      },
    };
    socket.follow(follower);
  }

  #turnPage() {
    if (this.#live) this.#push(this.#live.takePage());
    this.#liveCost = { events: 0, chars: 0 };
  }

  /** @param {TurnPage} page */
  #push(page) {
    const last = this.#pages.pop();
    this.#pages.push(...(last ? packed(last, page) : [page]));
  }

  /** @param {number} events
   * @param {number} chars */
  #isFlood(events, chars) {
    if (Date.now() - this.#second.start > 1000)
      this.#second = { start: Date.now(), chars: 0, events: 0 };
    this.#second.chars += chars;
    this.#second.events += events;
    return this.#second.events > FLOOD.events || this.#second.chars > FLOOD.chars;
  }

  #pause() {
    socket.follow(null);
    this.flooded = true;
    this.#after(1000, () => (this.pinned ? this.toEnd() : this.#leaveEnd()));
  }

  #leaveEnd() {
    socket.follow(null);
    this.#turnPage();
    this.#live = undefined;
    this.hasLater = true;
  }

  /** @param {"start" | "end"} side where pages go, if there is too much */
  #trim(side) {
    while (this.#pages.length > 2 && isTooMuch(this.#pages)) {
      if (side === "start") {
        this.#pages.shift();
        this.hasEarlier = true;
      } else {
        this.#leaveEnd();
        this.#pages.pop();
      }
    }
  }
}

/** @param {TurnPage} earlier
 * @param {TurnPage} later */
function packed(earlier, later) {
  const both = join(earlier, later);
  const { items, chars } = sizeOf(both);
  return items <= SMALL.items && chars <= SMALL.chars ? [both] : [earlier, later];
}

/** @param {TurnPage[]} pages */
function isTooMuch(pages) {
  const sizes = pages.map(sizeOf);
  return (
    sizes.reduce((sum, { items }) => sum + items, 0) > MAX_ITEMS ||
    sizes.reduce((sum, { chars }) => sum + chars, 0) > MAX_CHARS
  );
}

/** @type {WeakMap<TurnPage, {items: number, chars: number}>} */
const sizes = new WeakMap();

/** A turn's prompt counts as an item.
 * @param {TurnPage} page */
function sizeOf(page) {
  const size = sizes.get(page) ?? {
    items: page.turns.reduce((sum, turn) => sum + 1 + turn.items.length, page.items.length),
    chars: JSON.stringify(page).length,
  };
  sizes.set(page, size);
  return size;
}
