#!/usr/bin/env node
// Times the dashboard on a session of 100,000 events, under floods, and on a change of 2,000 files.
// It asserts no timing. With the argument `conversation` or `review`, it does only that part.
import { join } from "node:path";
import { measureReview } from "./measure-review.mjs";
import { chromium, Machine, newPage, until } from "./rig.mjs";

const EVENTS = 100_000;
const RUNS = 5;
const WATCHED_MILLIS = 10_000;

const say = (messageId, text) => ({
  update: { sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text } },
});

/** Four events: a message's delta and its whole, and a tool's start and end. */
const round = (number) => [
  say(
    `m${number}`,
    `Step **${number}** reads a file, and then changes it.\n\n\`\`\`js\nconst step = ${number};\n\`\`\``,
  ),
  {
    update: {
      sessionUpdate: "tool_call",
      toolCallId: `t${number}`,
      kind: "read",
      title: `src/file${number}.js`,
      status: "completed",
    },
  },
];

/** In the page: the times between its frames, while it scrolls by so many pixels in each. */
async function frames([millis, step]) {
  const box = document.querySelector(".scroller");
  const gaps = [];
  const frame = () => new Promise(requestAnimationFrame).then(() => performance.now());
  for (let last = await frame(), end = last + millis; last < end; last += gaps.at(-1)) {
    box.scrollTop += step;
    gaps.push((await frame()) - last);
  }
  gaps.sort((a, b) => a - b);
  const at = (share) => Math.round(gaps[Math.floor((gaps.length - 1) * share)]);
  const heap = Math.round(performance.memory.usedJSHeapSize / 2 ** 20);
  return `frames p50 ${at(0.5)} ms, p99 ${at(0.99)} ms, longest ${at(1)} ms; heap ${heap} MiB`;
}

/** In the page: how long after the navigation began the last entry had been painted. */
function noteTheEnd() {
  window.endShown = new Promise((shown) => {
    const look = () =>
      document.querySelector(".turn-end")
        ? setTimeout(() => shown(Math.round(performance.now())))
        : requestAnimationFrame(look);
    look();
  });
}

async function measureConversation(machine, server, browser) {
  const start = async (agent, prompt) =>
    `/sessions/${(await server.api("/v1/sessions", { agent, prompt })).id}`;
  const play = (steps) => start("player", machine.write("play.json", JSON.stringify(steps)));
  const rounds = Array.from({ length: EVENTS / 4 }, (_, index) => round(index + 1)).flat();
  const view = await play(rounds);
  const done = await until(async () => {
    const session = await server.api(`/v1${view}`);
    return session.state === "idle" && session;
  });
  console.log(`A session of ${done.lastSeq - done.firstSeq + 1} events`);

  const opened = { cold: [], signedIn: [] };
  let page;
  for (let run = 0; run < RUNS; run++) {
    await page?.context().close();
    page = await newPage(browser);
    await page.addInitScript(noteTheEnd);
    await page.goto(`${server.url}${view}#code=${(await server.api("/v1/pairings", {})).code}`);
    opened.cold.push(await page.evaluate("window.endShown"));
    await page.goto(server.url + view);
    opened.signedIn.push(await page.evaluate("window.endShown"));
  }
  console.log(`opens at its end: ${opened.signedIn.join(", ")} ms`);
  console.log(`in a new browser, by a sign-in link: ${opened.cold.join(", ")} ms`);
  console.log(`scrolling up: ${await page.evaluate(frames, [WATCHED_MILLIS, -60])}`);
  console.log(`scrolling down: ${await page.evaluate(frames, [WATCHED_MILLIS, 60])}`);

  const floods = {
    "lines from yes": () => start("shell", "yes 'a flood of output, which has no end'"),
    "messages and tools": () => play([...rounds, ...rounds, ...rounds, ...rounds]),
  };
  for (const [name, begin] of Object.entries(floods)) {
    const flood = await begin();
    await page.goto(server.url + flood);
    await page.getByText("Output is very fast").waitFor();
    const timed = await page.evaluate(frames, [WATCHED_MILLIS / 2, 0]);
    const { state } = await server.api(`/v1${flood}`);
    console.log(`a flood of ${name}: ${timed}; by then it was ${state}`);
    await server.api(`/v1${flood}/stop`, {});
    await until(async () => (await server.api(`/v1${flood}`)).state === "stopped");
  }
}

const PARTS = { conversation: measureConversation, review: measureReview };
const machine = new Machine(`
agents:
  player: {protocol: acp, command: [node, ${JSON.stringify(join(import.meta.dirname, "player.mjs"))}]}
  shell: {protocol: oneshot, command: [sh]}
`);
const browser = await chromium("chromium");
try {
  const server = await machine.start("serve");
  for (const part of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS))
    await PARTS[part](machine, server, browser);
} finally {
  await browser.close();
  await machine.close();
}
