import assert from "node:assert/strict";
import { it } from "node:test";
import { followUpOf, PromptTracker } from "../dist/prompt-tracker.js";

const DONE = { status: "succeeded", text: "done" };
const FAILED = { status: "failed", error: { code: "api_error", kind: "quota" } };
const LIMITED = { ...FAILED, continues: true };
const LOST = { status: "lost", continues: true };

/** @typedef {{type: string, turn?: string, data: object}} Told */

/** @type {(turn: string, data: object) => Told} */
const end = (turn, data) => ({ type: "turn.completed", turn, data });
/** @type {(turn: string) => Told} */
const followUp = (turn) => ({ type: "prompt.submitted", turn, data: { id: followUpOf(turn) } });
const steer = { type: "prompt.submitted", turn: "joined", data: { id: "first", steer: true } };
const note = { type: "session.resumed", data: { note: { id: "note" } } };

/** @type {Record<string, [Told[], object]>} The events, of which only the last brings the result. */
const STORIES = {
  "the result is that of the last follow-up": [
    [
      end("first", LIMITED),
      followUp("first"),
      end("other", DONE),
      end(followUpOf("first"), LOST),
      followUp(followUpOf("first")),
      end(followUpOf(followUpOf("first")), DONE),
    ],
    DONE,
  ],
  "a steering prompt follows the turn that it joined": [
    [steer, end("first", FAILED), end("joined", LIMITED), end(followUpOf("joined"), DONE)],
    DONE,
  ],
  "a steering prompt that came too late has its own result": [
    [steer, end("joined", DONE), end("first", FAILED)],
    FAILED,
  ],
  "a note replaces a follow-up that waits for a limit": [
    [
      end("first", LIMITED),
      followUp("first"),
      note,
      end(followUpOf("first"), { status: "interrupted" }),
      end("note", DONE),
    ],
    DONE,
  ],
  "a note replaces a lost turn's follow-up that is not queued yet": [
    [end("first", LOST), note, end("note", DONE)],
    DONE,
  ],
  "a lost turn's follow-up that is queued runs after a note": [
    [
      end("first", LOST),
      followUp("first"),
      note,
      end("note", FAILED),
      end(followUpOf("first"), DONE),
    ],
    DONE,
  ],
  "a stop ends the wait for a follow-up": [
    [end("first", LIMITED), { type: "session.stopped", data: {} }],
    { status: "interrupted" },
  ],
};

for (const [promise, [events, result]] of Object.entries(STORIES)) {
  it(promise, () => {
    const tracker = new PromptTracker("first");

    const results = events.map((event) =>
      tracker.accept(/** @type {import("@drover/client").KnownEvent} */ (event)),
    );

    assert.deepEqual(results, [...Array(events.length - 1).fill(undefined), result]);
  });
}
