#!/usr/bin/env node
// Prints each event of a session exactly once, until it stops, however often the connection breaks.
// It reads DROVER_URL and DROVER_TOKEN, and needs Node 22 and no package.
//
//   node examples/follow.mjs SESSION
import { setTimeout as sleep } from "node:timers/promises";

const { DROVER_URL: url = "http://127.0.0.1:5243", DROVER_TOKEN: token } = process.env;
const [session] = process.argv.slice(2);

/** The gateway pings every 15 s, so a socket that is silent for this long is dead. */
const SILENCE_MS = 45_000;
const MAX_FAILURES = 60;
/** The errors that waiting may cure. */
const PASSING = ["not_ready", "overloaded", "rate_limited", "store_damaged"];

/** The `seq` of the last event that was handled. It is all the state that resuming needs. */
let after;
let failures = 0;

function fail(message) {
  console.error(message);
  process.exit(1);
}

/** Follows on one connection. Resolves to true if the session has stopped, and false if it broke. */
function follow() {
  const { promise, resolve } = Promise.withResolvers();
  const socket = new WebSocket(`${url.replace(/^http/, "ws")}/v1/ws`);
  const silence = setTimeout(resolve, SILENCE_MS, false);
  let stopped = false;

  socket.onopen = () => {
    socket.send(JSON.stringify({ op: "auth", token }));
    socket.send(JSON.stringify({ op: "subscribe", ref: "follow", session, after }));
  };
  socket.onmessage = ({ data }) => {
    silence.refresh();
    const frame = JSON.parse(data);
    if (frame.op === undefined) {
      console.log(data);
      after = frame.seq;
      if (frame.type === "session.stopped") resolve(true);
    } else if (frame.op === "ok" && frame.ref === "follow") {
      failures = 0;
      stopped = frame.result.state === "stopped";
    } else if (frame.op === "live" && stopped) {
      resolve(true);
    } else if (frame.op === "error") {
      if (!PASSING.includes(frame.code)) fail(frame.detail);
      resolve(false);
    }
  };
  socket.onerror = socket.onclose = () => resolve(false);

  return promise.finally(() => {
    clearTimeout(silence);
    // A late event from this socket would come again on the next.
    socket.onmessage = null;
    socket.close();
  });
}

if (!session || !token) fail("Set DROVER_TOKEN, and give a session's id.");
while (!(await follow())) {
  if (++failures > MAX_FAILURES) fail("Cannot reach Drover. Check DROVER_URL.");
  if (failures === 1) console.error("No connection. Trying again.");
  // At random, so that the clients of one gateway do not all come back at once.
  await sleep(Math.min(100 * 2 ** failures, 2000) * (0.5 + Math.random() / 2));
}
