// What makes a session feel like a checkout: a terminal, a command, ports, rewind, rebase, import and pull.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, afterEach, before, test } from "node:test";
import { assertSound, chromium, closePages, Machine, newPage, open, PHONE, until } from "./rig.mjs";

const machine = new Machine(`
agents:
  shell: {protocol: oneshot, command: [sh]}
  parrot: {protocol: oneshot, command: [cat]}
`);
const GIT = "git -c user.name=t -c user.email=t@example.com";
let browser;
let server;

before(async () => {
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
});

afterEach(() => closePages(browser));
after(() => Promise.all([browser.close(), machine.close()]));

const button = (page, name) => page.getByRole("button", { name, exact: true });
const link = (page, name) => page.getByRole("link", { name, exact: true });
const sessionAt = (view) => server.api(`/v1${view}`);
const fileOf = async (view, name) => (await server.api(`/v1${view}/files?path=${name}`)).text;
const idle = (view) =>
  until(async () => {
    const { state, queue } = await sessionAt(view);
    return state === "idle" && queue.length === 0;
  });

/** A session that has run the script. */
async function ran(prompt, workspace) {
  const { id } = await server.api("/v1/sessions", { agent: "shell", workspace, prompt });
  await idle(`/sessions/${id}`);
  return `/sessions/${id}`;
}

/** Opens a terminal, with its text in view. */
async function openTerminal(page) {
  await button(page, "Open a terminal").click();
  await page.getByText("The terminal is open.").waitFor();
  await button(page, "As text").click();
  await page.locator(".screen").click();
}

const shows = (page, text) =>
  page.getByRole("region", { name: "The terminal's text" }).getByText(text).waitFor();

async function enter(page, line) {
  await page.keyboard.type(line);
  await page.keyboard.press("Enter");
}

/** The colour of the terminal's background, as it is drawn. */
const backgroundOf = (page) =>
  page.$eval(".xterm-text-layer", (canvas) =>
    String(canvas.getContext("2d").getImageData(canvas.width - 2, canvas.height - 2, 1, 1).data),
  );

test("vim edits a file in the terminal, through a resize, a paste and a change of view", async () => {
  const view = await ran("echo first >notes");
  const page = await open(browser, server, `${view}/terminal`, {
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await openTerminal(page);
  await enter(
    page,
    "stty size >before; vim -u DEFAULTS -i NONE notes; stty size >after; echo left $?",
  );
  await shows(page, /first\n~/);
  await page.keyboard.type("otyped ");
  // The escape would end the paste, and the rest would be vim's commands.
  await page.evaluate(() => navigator.clipboard.writeText("naïve 日本語\n\x1b[201~:q!"));
  await page.keyboard.press("Control+Shift+V");
  await shows(page, "[201~:q!");
  await page.getByRole("region", { name: "Open now" }).getByText("A terminal by admin").waitFor();
  await assertSound(page);

  await link(page, "Conversation").click();
  await page.getByText("admin opened a terminal").waitFor();
  await link(page, "Inbox").click();
  await page.setViewportSize({ width: 900, height: 600 });
  await page.goBack();
  await link(page, "Terminal").click();
  await until(async () => (await backgroundOf(page)) === "255,255,255,255");
  await page.emulateMedia({ colorScheme: "dark" });
  await until(async () => (await backgroundOf(page)) === "28,31,32,255");
  await page.keyboard.press("Escape");
  await enter(page, ":wq");
  await page.keyboard.press("Shift+Escape");
  await page.keyboard.press("Enter");
  await shows(page, "left 0");
  assert.equal(await fileOf(view, "notes"), "first\ntyped naïve 日本語\n␛[201~:q!\n");
  const sizeIn = async (name) => (await fileOf(view, name)).split(" ").map(Number);
  const [was, is] = [await sizeIn("before"), await sizeIn("after")];
  assert.ok(is[0] < was[0] && is[1] < was[1], `${was} became ${is}`);

  await page.locator(".screen").click();
  await enter(page, "exit 3");
  await page.getByText("The shell has exited with code 3.").waitFor();
  await assertSound(page);
  await button(page, "Open a new terminal").click();
  await page.getByText("The terminal is open.").waitFor();
  await button(page, "Close").click();
  await until(async () => !(await sessionAt(view)).channels?.length);
});

test("on a phone, buttons stop a flood, a command gives its exit code, and a port its command", async () => {
  const view = await ran("true");
  const page = await open(browser, server, `${view}/terminal`, PHONE);
  await openTerminal(page);
  await enter(page, "yes");
  await shows(page, /(y\n){1000}/);
  await button(page, "Ctrl").tap();
  await page.keyboard.type("c");
  await enter(page, "echo calm $((1 + 1))");
  await shows(page, "calm 2");
  await button(page, "Up").tap();
  await button(page, "Left").tap();
  await button(page, "Left").tap();
  await enter(page, "0");
  await shows(page, "calm 11");

  const output = page.getByRole("region", { name: "Output" });
  await page
    .getByLabel("Command", { exact: true })
    .fill("cat; seq 90000; echo '<b>oh' >&2; exit 7");
  await button(page, "Run").tap();
  await page.getByText("It exited with code 7. Only the end of its output is shown.").waitFor();
  await output.locator(".stderr").getByText("<b>oh").waitFor();
  assert.match(await output.textContent(), /\n90000\n/);
  assert.equal((await output.textContent()).length, 100_000);
  await page.getByLabel("Command", { exact: true }).fill("sleep 600");
  await button(page, "Run").tap();
  await page.getByRole("region", { name: "Open now" }).getByText("sleep 600").waitFor();
  await button(page, "Stop it").tap();
  await until(async () => (await sessionAt(view)).channels.length === 1);

  await page.getByLabel("Its port").fill("80; rm -rf");
  await page.getByText("A port is a number from 1 to 65535.").waitFor();
  await page.getByLabel("Its port").fill("5173");
  await page.getByText(`drover forward ${view.split("/").at(-1)} 5173`).waitFor();
  await assertSound(page);
});

test("output that the page is too slow to draw is skipped, and its end is kept", async () => {
  const { Backlog } = await import(
    "../services/gateway/src/main/resources/dev/drover/gateway/face/dashboard/terminal/backlog.js"
  );
  const backlog = new Backlog(4);
  const skips = [1, 2, 3].map((byte) => backlog.add(Uint8Array.of(byte, byte)));
  assert.deepEqual(skips, [false, false, true]);
  assert.deepEqual([...Buffer.concat(backlog.take())], [0x18, 2, 2, 3, 3]);
  assert.deepEqual(backlog.take(), []);
});

test("a viewer has no terminal and no rewind, and withdrawing a share ends an open terminal", async () => {
  const view = await ran("true");
  const share = (access) => server.api(`/v1${view}/shares`, { user: "guest", access });
  await share("view");
  const { token } = await server.api("/v1/tokens", { name: "guest", user: "guest" });
  const page = await newPage(browser);
  await page.goto(`${server.url}${view}/terminal`);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByText("You have no terminal here").waitFor();
  assert.equal(await link(page, "Terminal").count(), 0);
  await link(page, "Conversation").click();
  await link(page, "What it changed").waitFor();
  assert.equal(await button(page, "Rewind to here").count(), 0);

  await share("control");
  await link(page, "Terminal").click();
  await openTerminal(page);
  await enter(page, "echo $$ >pid; echo private $((6 * 7))");
  await shows(page, "private 42");
  await share("none");
  await page.getByText("This session is not available").waitFor();
  await until(async () => !(await sessionAt(view)).channels?.length);
  const pid = Number(await fileOf(view, "pid"));
  assert.ok(pid > 0);
  assert.match(machine.sh(`cut -d' ' -f3 /proc/${pid}/stat 2>/dev/null || true`), /^(Z\n)?$/);
  await share("control");
  await button(page, "Open a terminal").waitFor();
});

test("a rewind shows what it will change, returns the prompt below a draft, and can be undone", async () => {
  const view = await ran("echo one >kept");
  const second = "echo two >kept; echo x >extra; exit";
  const page = await open(browser, server, view);
  const composer = page.getByLabel("Prompt");
  await composer.fill(second);
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "hint.txt", mimeType: "text/plain", buffer: Buffer.from("a hint") });
  await composer.press("Enter");
  await button(page, "Rewind to here").nth(1).waitFor();
  await composer.fill("my draft");

  await button(page, "Rewind to here").first().click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Only the conversation").check();
  await dialog.getByText("The files stay as they are.").waitFor();
  await dialog.getByLabel("Only the files").check();
  await dialog.getByText("The conversation keeps its turns.").waitFor();
  await dialog.getByLabel("The files and the conversation").check();
  await dialog.getByText("The agent forgets 1 turn").waitFor();
  assert.deepEqual(await dialog.getByRole("listitem").allTextContents(), [
    second,
    "extrais deleted+0−1",
    "kept+1−1",
  ]);
  await assertSound(page);
  await button(dialog, "Rewind").click();
  await button(page, "Remove hint.txt").waitFor();
  assert.equal(await composer.inputValue(), `my draft\n\n${second}`);
  assert.equal(await fileOf(view, "kept"), "one\n");

  const takenBack = page.locator(".taken-back .prompt");
  await takenBack.getByText(second).waitFor();
  await page.reload();
  await page.getByText("to the end of “echo one >kept”").waitFor();
  assert.deepEqual(await takenBack.locator("p").allTextContents(), [second]);
  await assertSound(page);
  await button(page, "Undo").click();
  await dialog.getByText("The agent remembers 1 turn again").waitFor();
  await button(dialog, "Undo").click();
  await dialog.waitFor({ state: "detached" });
  await takenBack.waitFor({ state: "detached" });
  assert.equal(await fileOf(view, "kept"), "two\n");
});

test("in a user's own directory only the conversation can be rewound, and the page says why", async () => {
  machine.sh("mkdir own");
  const view = await ran("echo mine >file", { kind: "directory", path: `${machine.home}/own` });
  const page = await open(browser, server, view, PHONE);
  await button(page, "Rewind to here").click();
  await page.getByText("which Drover never overwrites").waitFor();
  await page.getByText("The files stay as they are.").waitFor();
  assert.ok(await page.getByLabel("Only the files").isDisabled());
  await assertSound(page);
});

test("a rebase lists its conflicts, also after a reload, and hands them to the agent", async () => {
  const commit = (script) => machine.sh(`cd repo; ${script}; git add .; ${GIT} commit -qm next`);
  machine.sh("git init -qb main repo");
  commit("echo base >shared");
  const workspace = { kind: "clone", url: `${machine.home}/repo` };
  const view = `/sessions/${(await server.api("/v1/sessions", { agent: "parrot", workspace })).id}`;
  await server.api(`/v1${view}/exec`, { command: "echo ours >shared" });
  const page = await open(browser, server, `${view}/changes`);
  const dialog = page.getByRole("dialog");
  async function rebase() {
    await button(page, "Rebase").click();
    await button(dialog, "Rebase").click();
  }
  commit("echo new >other");
  await button(page, "Rebase").click();
  await page.getByLabel("Onto").fill("nowhere");
  await button(dialog, "Rebase").click();
  await dialog.getByText("Name another base under Onto.").waitFor();
  await page.getByLabel("Onto").fill("");
  await button(dialog, "Rebase").click();
  await page.getByText("Rebased onto origin/main").waitFor();
  assert.equal(await fileOf(view, "other"), "new\n");

  commit("echo theirs >shared");
  await rebase();
  await button(page, "Give up the rebase").click();
  await page.getByText("The work is back where it was before the rebase.").waitFor();
  assert.equal(await fileOf(view, "shared"), "ours\n");
  await rebase();
  const conflict = link(page.getByRole("region", { name: "Conflicts" }), "shared");
  await conflict.waitFor();
  await page.reload();
  await conflict.waitFor();
  page.faults = page.faults.filter((fault) => !/status of 4\d\d/.test(fault));
  await assertSound(page);
  await button(page, "Have the agent resolve them").click();
  await page.locator("[data-kind=output]").getByText("these files have conflicts").waitFor();
});

test("an imported session shows its earlier turns at their times, and offers its pull", async () => {
  const turn = (prompt, time, ...steps) => ({
    prompt,
    startedAt: time,
    endedAt: time,
    status: "succeeded",
    steps,
  });
  const tool = { tool: "Bash", toolKind: "execute", title: "npm test", status: "succeeded" };
  const turns = [
    turn("Run the tests", "2020-03-04T12:00:00Z", { kind: "tool", text: "2 passed", ...tool }),
    turn("Sum it up", "2020-03-05T12:00:00Z", { kind: "message", text: "All **pass**." }),
  ];
  machine.write("import.json", JSON.stringify({ v: 1, directory: "/home/me/app", turns }));
  const jar = process.env.JAVA_HOME ? `${process.env.JAVA_HOME}/bin/jar` : "jar";
  machine.sh(`"${jar}" cfM import.zip import.json`);
  const archive = await fetch(`${server.url}/v1/blobs`, {
    method: "POST",
    body: readFileSync(`${machine.home}/import.zip`),
    headers: { Authorization: `Bearer ${machine.env.DROVER_TOKEN}` },
  }).then((answer) => answer.json());
  const conversation = "a-native-conversation";
  const { session } = await server.api("/v1/imports", { agent: "parrot", conversation, archive });
  await server.api(`/v1/sessions/${session.id}/prompts`, { text: "Go on" });
  const page = await open(browser, server, `/sessions/${session.id}`, {
    locale: "en-US",
    timezoneId: "UTC",
  });
  await button(page, "Rewind to here").waitFor();
  const rows = await page.locator(".entry").allTextContents();
  assert.deepEqual(
    rows.slice(0, 8).map((row) => row.trim().replace(/\s/g, " ")),
    [
      "Run the tests",
      "Bashnpm testsucceeded",
      "Mar 4, 2020, 12:00 PM",
      "Sum it up",
      "All pass.",
      "Mar 5, 2020, 12:00 PM",
      "Imported from the agent's plain CLI: 2 turns in /home/me/app",
      "Go on",
    ],
  );

  await button(page, "More").click();
  await button(page, "Pull").click();
  await page.getByLabel("Go on with the conversation").check();
  await page.getByText(`drover pull ${session.id} --resume`, { exact: true }).waitFor();
  await assertSound(page);
});
