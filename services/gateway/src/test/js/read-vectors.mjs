// Reads the logs that ConversationPropertyTest has written, in each way that the dashboard does.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import {
  join,
  Reading,
} from "../../main/resources/dev/drover/gateway/face/dashboard/session/reading.js";

const EMPTY = { items: [], turns: [], more: false, firstSeq: 0, lastSeq: 0, agent: "" };
const contentOf = ({ items, turns, agent }) => JSON.parse(JSON.stringify({ items, turns, agent }));

/** The pages, with the later events applied. It begins a new page after every so many. */
function follow(pages, events, pageEvents) {
  const reading = new Reading(pages.at(-1));
  const all = pages.slice(0, -1);
  for (const [index, event] of events.entries()) {
    if (event.seq > pages.at(-1).lastSeq) reading.apply(event);
    if (index % pageEvents === pageEvents - 1) all.push(reading.takePage());
  }
  return [...all, reading.page()].reduce(join);
}

const vectors = JSON.parse(readFileSync(process.argv[2], "utf8"));
for (const [seed, { events, whole, reloaded, forwards }] of vectors.entries()) {
  const readings = {
    live: follow([EMPTY], events, Infinity),
    "live, in pages": follow([EMPTY], events, 7),
    "after a reload": follow(reloaded, events, 11),
    "scrolling down": forwards.reduce(join),
  };
  for (const [way, page] of Object.entries(readings)) {
    try {
      assert.deepEqual(contentOf(page), contentOf(whole));
    } catch (difference) {
      console.log(`Seed ${seed}, ${way}: ${difference.message.slice(0, 4000)}`);
      process.exit(1);
    }
  }
}
console.log(`${vectors.length} logs agree`);
