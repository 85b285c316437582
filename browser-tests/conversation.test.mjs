// What the conversation says of cancels, steers and crashes: live, after a reload and in the export.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { assertSound, chromium, closePages, Machine, open, PHONE, ROOT, until } from "./rig.mjs";

const script = (file) => `[node, ${JSON.stringify(join(ROOT, file))}]`;
const machine = new Machine(`
agents:
  claude: {command: ${script("services/launcher/src/test/resources/mock-claude.mjs")}}
  player: {protocol: acp, command: ${script("browser-tests/player.mjs")}}
  parrot: {protocol: oneshot, command: [cat]}
`);
let browser;
let server;

before(async () => {
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
});

afterEach(() => closePages(browser));
after(() => Promise.all([browser.close(), machine.close()]));

const start = async (fields) => `/sessions/${(await server.api("/v1/sessions", fields)).id}`;
const rowsOf = (page) => page.locator(".entry").allTextContents();
const exportOf = (view) => machine.sh(`"$DROVER" export ${view.split("/").at(-1)}`);

async function assertSameAfterReload(page) {
  const live = await rowsOf(page);
  await page.reload();
  await page.locator(".turn-end").first().waitFor();
  assert.deepEqual(await rowsOf(page), live);
}

test("a cancelled prompt has no answer, and a steered turn has one end that can be forked", async () => {
  const view = await start({ agent: "claude", prompt: "WAIT" });
  const page = await open(browser, server, view, PHONE);
  await page.getByText("Waiting.").waitFor();
  await server.api(`/v1${view}/prompts`, { text: "drop the tables" });
  await page.getByRole("button", { name: "Cancel: drop the tables" }).click();
  await page.getByText("Cancelled before it started").waitFor();
  const steering = await server.api(`/v1${view}/prompts`, {
    text: "never touch prod",
    steer: true,
  });
  await page.locator(".turn-end").waitFor();

  const rows = await rowsOf(page);
  assert.deepEqual(
    rows.toSpliced(4, 1).map((row) => row.trim()),
    [
      "WAIT",
      "Waiting.",
      "During the turnnever touch prod",
      "Steered: never touch prod",
      "Cancelled before it starteddrop the tables",
    ],
  );
  await assertSameAfterReload(page);
  await assertSound(page);
  assert.match(
    exportOf(view),
    /Steered: never touch prod\n\n## admin \(cancelled\)\n\n> drop the tables/,
  );

  const { turns } = await server.api(`/v1${view}/turns`);
  assert.deepEqual((await server.api(`/v1${view}/changes?turn=${turns[0].id}`)).files, []);
  const fork = await server.api(`/v1${view}/fork`, { turn: steering.id });
  assert.equal(fork.forkedFrom.turn, turns[0].id);
  await page.getByRole("button", { name: "Fork from here" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Fork" }).click();
  await page.getByRole("link", { name: "its original" }).waitFor();

  await server.api(`/v1${view}/handoff`, { agent: "parrot" });
  await server.api(`/v1${view}/prompts`, { text: "Go on" });
  const digest = await until(async () => (await server.api(`/v1${view}/turns`)).turns[2]?.text);
  assert.match(digest, /User: WAIT\nUser, during the turn: never touch prod/);
  assert.doesNotMatch(digest, /drop the tables/);
});

test("text that a crash cuts stays, and a conversation that is opened in the outage fills in", async () => {
  const play = machine.write(
    "crash.json",
    JSON.stringify([
      { count: [1, 3], everyMillis: 1 },
      { run: `while [ -d ${machine.home} ]; do sleep 0.2; done` },
    ]),
  );
  const view = await start({ agent: "player", prompt: play, title: "Cut short" });
  const [watching, late] = await Promise.all([view, "/"].map((at) => open(browser, server, at)));
  await watching.getByText("1 2 3").waitFor();
  const link = late.getByRole("main").getByRole("link", { name: "Cut short" });
  await link.waitFor();
  await late.clock.install();

  await server.end("SIGKILL");
  await link.click();
  await late.getByLabel("Prompt", { exact: true }).fill("Are you there?");
  await late.keyboard.press("Enter");
  // The page tries for 20 s before it tells of the outage.
  await until(async () => {
    await late.clock.fastForward(30_000);
    return (await late.getByRole("alert").getByText("cannot be reached").count()) >= 2;
  });
  server = await machine.start("serve", `--port=${new URL(server.url).port}`);

  for (const page of [watching, late]) {
    await page.getByText("Its worker was lost").waitFor();
    assert.deepEqual(
      (await page.locator("[data-kind=message] p").allTextContents()).map((text) => text.trim()),
      ["1 2 3", "The turn ended before this text did"],
    );
  }
  await late.getByText("It is safe to try again").waitFor();
  assert.equal(await late.getByText("cannot be reached").count(), 0);
  assert.deepEqual(await rowsOf(late), await rowsOf(watching));
  await assertSameAfterReload(watching);
  assert.match(exportOf(view), /> 1 2 3\n\nThe turn ended before this text did\./);
});
