// Checks, batches and races, on real repositories. The agents are shell scripts.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { assertSound, chromium, Machine, newPage, open, PHONE, until } from "./rig.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const oneshot = (script) =>
  `{protocol: oneshot, command: [sh, -c, ${JSON.stringify(`cat >/dev/null; ${script}`)}]}`;
const machine = new Machine(`
agents:
  counter: ${oneshot("echo try >>tries")}
  wrong: ${oneshot("echo 41 >answer")}
  wordy: ${oneshot("echo 42 >answer; seq 3 >notes")}
  tidy: ${oneshot("echo 42 >answer")}
  json: ${oneshot(`echo '${JSON.stringify({ tag: MARKUP })}'`)}
  player: {protocol: acp, command: [node, ${JSON.stringify(join(import.meta.dirname, "player.mjs"))}]}
`);
const [APP, LIB, DOCS] = ["app", "lib", "docs"].map((name) => join(machine.home, name));
let browser;
let server;
let page;

before(async () => {
  machine.sh(`for repo in app lib docs; do git init -qb main $repo; echo 0 >$repo/answer; done; touch lib/broken
    for repo in app lib docs; do git -C $repo add .; git -C $repo -c user.name=t -c user.email=t@example.com commit -qm first; done`);
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
  page = await open(browser, server, "/batches");
});

afterEach(() => page.setViewportSize({ width: 1280, height: 800 }));
after(() => Promise.all([browser.close(), machine.close()]));

const input = (name) => page.getByRole("textbox", { name, exact: true });
const button = (name, within = page) => within.getByRole("button", { name, exact: true });
const link = (name, within = page) => within.getByRole("link", { name, exact: true });
const cells = () => page.locator(".cell .badge").allTextContents();
const shows = (...statuses) => until(async () => `${await cells()}` === `${statuses}`);
const shown = () => server.api(`/v1${new URL(page.url()).pathname}`);
const gate = (name) =>
  `while [ ! -e ${machine.home}/${name} ] && [ -d ${machine.home} ]; do sleep 0.05; done`;
const onAPhone = () => page.setViewportSize(PHONE.viewport);

/** Goes to a view as a link would, which is quicker than loading the page. */
const go = (view, on = page) =>
  on.evaluate((to) => import("/assets/core/router.js").then(({ navigate }) => navigate(to)), view);

async function confirm(verb, again = verb) {
  await button(verb).click();
  await button(again, page.getByRole("dialog")).press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function downloaded(format) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    button(`Download as ${format}`).click(),
  ]);
  return readFileSync(await file.path(), "utf8");
}

/** The browser logs each refusal, and each request during an outage, as an error. */
function assertSoundButForRequests(on = page) {
  on.faults = on.faults.filter(
    (fault) => !/Failed to load resource|WebSocket connection/.test(fault),
  );
  return assertSound(on);
}

async function signIn(name, role, view) {
  const { token } = await server.api("/v1/tokens", { name, role });
  const theirs = await newPage(browser);
  await theirs.addInitScript((value) => localStorage.setItem("drover.token", value), token);
  await theirs.goto(server.url + view);
  return theirs;
}

test("a check prints as it runs, sends its failure back, and names a protected path", async () => {
  await go("/new?agent=counter");
  await input("Prompt").fill("Count");
  await input("Check command").fill(
    `echo '${MARKUP}'; ${gate("checked")}; test $(wc -l <tries) -ge 2`,
  );
  await button("Start").click();
  const checks = page.locator("[data-kind=check]");
  await checks.locator(".printed").getByText(MARKUP).waitFor();
  assert.deepEqual(await checks.locator(".status").allTextContents(), [
    "attempt 1 of 3",
    "running",
  ]);
  await page.locator(".session-head .badge").evaluate((badge) => {
    window.states = new Set();
    new MutationObserver(() => window.states.add(badge.textContent)).observe(badge, {
      characterData: true,
      subtree: true,
    });
  });
  machine.write("checked", "");
  await page.locator(".session-head .badge", { hasText: "idle" }).waitFor();
  await checks.getByText("passed").waitFor();
  assert.deepEqual(await page.evaluate("[...states]"), ["idle"]);
  assert.deepEqual(await checks.locator(".status").allTextContents(), [
    "attempt 1 of 3",
    "failed",
    "attempt 2 of 3",
    "passed",
  ]);
  assert.deepEqual(await page.locator(".prompt").allTextContents(), ["Count"]);
  await page.getByText("Drover sends the failed check back to the agent").waitFor();

  const edit = async (change) => {
    await button("More").click();
    await button("Check").click();
    await change();
    await button("Save").press("Enter");
    await page.getByRole("dialog").waitFor({ state: "detached" });
  };
  await edit(async () => {
    await page.getByLabel("Attempts").fill("1");
    await input("Paths that must not change").fill(" tri*\n\n");
  });
  await input("Prompt").fill("Again");
  await input("Prompt").press("Enter");
  assert.equal(await checks.locator(".protected li").textContent(), "tries");
  await onAPhone();
  await assertSound(page);
  await edit(() => input("Check command").fill(""));
  assert.equal((await shown()).verify, undefined);
});

test("a race from a turn ranks its agents, shows their diffs abreast, and keeps the winner", async () => {
  const { id } = await server.api("/v1/sessions", {
    agent: "counter",
    prompt: "Count",
    workspace: { kind: "clone", url: APP },
  });
  await go(`/sessions/${id}`);
  await link("Race from here").click();
  await input("Prompt").fill("Find the answer");
  await input("Check command").fill("echo got $(cat answer); grep -q 42 answer");
  await page.getByLabel("Attempts").fill("1");
  await page.getByLabel("wrong").check();
  await button("Start").click();
  await page.getByRole("alert").getByText("at least two agents").waitFor();
  for (const agent of ["wordy", "tidy"]) await page.getByLabel(agent).check();
  await button("Start").click();

  await page.getByText("Ranked by success").waitFor();
  const entrants = page.locator(".entrant");
  assert.deepEqual(await entrants.getByRole("heading").allTextContents(), [
    "tidy",
    "wordy",
    "wrong",
  ]);
  assert.deepEqual(await entrants.locator("pre").allTextContents(), [
    "got 42\n",
    "got 42\n",
    "got 41\n",
  ]);
  const versions = (file) =>
    page.getByRole("region", { name: file, exact: true }).locator(".version");
  await until(
    async () =>
      `${await versions("answer").locator(".diff-line.added").allTextContents()}` === "42,42,41",
  );
  assert.equal(await versions("notes").getByText("Not changed.").count(), 2);
  const rowsOfDiffs = () =>
    versions("answer").evaluateAll((all) => new Set(all.map((each) => each.offsetTop)).size);
  assert.equal(await rowsOfDiffs(), 1);
  await assertSound(page);
  await onAPhone();
  assert.equal(await rowsOfDiffs(), 3);
  await assertSound(page);

  await button("Publish", entrants.first()).click();
  await input("Branch").fill("winner");
  await button("Commit and push").press("Enter");
  await entrants.first().getByText("Kept, and pushed to winner.").waitFor();
  assert.equal(machine.sh("git -C app show winner:answer winner:tries"), "42\ntry\n");
  await button("Go on as a session", entrants.first()).click();
  await button("Fork").press("Enter");
  await input("Prompt").waitFor();
  assert.equal((await shown()).agent, "tidy");
  assert.equal((await server.api(`/v1/sessions/${id}/turns`)).turns.length, 1);
});

test("the form names a wrong line, and its batch is tried, resumed, retried and removed", async () => {
  await go("/batches");
  await link("New batch").click();
  await input("Prompt").fill(MARKUP);
  const paste = async (...lines) => {
    await input("Repositories").fill("");
    await page.keyboard.insertText(`\ufeff# Ours\r\n${lines.join("\r\n")}\r\n`);
  };
  await paste(APP, "", ` ${LIB}  # the old one`, APP);
  await page.getByLabel("tidy").check();
  await input("Check command").fill(`test ! -e broken || test -e ${machine.home}/mended`);
  for (const name of ["Attempts", "Trial"]) await page.getByLabel(name).fill("1");
  await input("Branch").fill("answered");
  await button("Start").click();
  assert.match(await page.getByRole("alert").textContent(), /^Line 5: .*line 2/);
  assert.equal(await page.evaluate("getSelection().toString()"), APP);
  await page.reload();
  await page.getByText("3 tasks").waitFor();
  await paste(APP, "", ` ${LIB}  # the old one`, DOCS);
  await page.emulateMedia({ colorScheme: "dark" });
  await assertSoundButForRequests();
  await button("Start").dblclick();

  await shows("succeeded", "held", "held");
  await page.getByRole("heading", { name: MARKUP }).waitFor();
  assert.equal(
    (await server.api("/v1/batches")).batches.filter(({ title }) => title === MARKUP).length,
    1,
  );
  await confirm("Resume");
  await shows("succeeded", "failed", "succeeded");
  assert.match(
    await page.locator(".cell").first().textContent(),
    /check passed1 attempt1 file \+1−1pushed to answered/,
  );
  await assertSound(page);
  await page.emulateMedia({ colorScheme: "light" });
  await link("1 failed").click();
  await shows("failed");
  await page.locator(".cell").click();
  await page
    .getByRole("region", { name: "The task's outcome" })
    .getByText("check failed")
    .waitFor();
  await link("its batch").click();

  machine.write("mended", "");
  await confirm("Retry");
  await shows("succeeded", "succeeded", "succeeded");
  assert.equal(machine.sh("git -C lib show answered:answer"), "42\n");
  assert.deepEqual(
    JSON.parse(await downloaded("JSON")).items.map(({ runs }) => runs),
    [1, 2, 1],
  );
  assert.equal((await downloaded("CSV")).match(/succeeded/g).length, 3);

  const view = new URL(page.url()).pathname;
  const ann = await signIn("ann", "member", view);
  await ann.getByText("This batch is not available").waitFor();
  await link("All batches", ann).click();
  await ann.getByText("No batches yet").waitFor();
  const vic = await signIn("vic", "viewer", "/batches/new");
  await vic.getByText("A viewer cannot start batches").waitFor();
  assert.equal(await link("Batches", vic).count(), 0);
  await Promise.all([ann, vic].map((theirs) => theirs.context().close()));

  await confirm("Remove");
  await page.getByRole("link", { name: /Find the answer.*2 of 3 succeeded, 1 failed/ }).waitFor();
  assert.equal(await page.getByText(MARKUP).count(), 0);
  await assertSound(page);
});

test("a batch's task reaches the inbox but not the list, and its page counts a denial", async () => {
  const play = machine.write(
    "ask.json",
    JSON.stringify([{ ask: { toolCallId: "1", title: "rm -r build" } }]),
  );
  await server.api("/v1/sessions", { agent: "tidy", title: "My own" });
  await go("/");
  await page.getByRole("main").getByText("My own").waitFor();
  const { id } = await server.api("/v1/batches", {
    task: { payload: play, approvals: "ask", title: "Careful" },
    agents: ["player"],
    items: [{ key: "one" }],
  });
  await link("Inbox 1 waiting").waitFor();
  assert.equal(await page.getByText("Careful").count(), 0);
  await page.getByLabel("Batch tasks").selectOption("With batches");
  await page.getByRole("main").getByText("Careful").waitFor();

  await go(`/batches/${id}?status=running`);
  await shows("needs a person");
  await onAPhone();
  await assertSound(page);
  await page.locator(".cell").click();
  await button("Deny").click();
  await page.getByRole("region", { name: "The task's outcome" }).getByText("1 denied").waitFor();
  await button("Go on as a session").waitFor();
});

test("a task's page shows the answer that fits its schema", async () => {
  const { id } = await server.api("/v1/tasks", {
    agent: "json",
    payload: "Answer",
    outputSchema: { type: "object" },
  });
  await go(`/sessions/${id}`);
  assert.deepEqual(JSON.parse(await page.getByRole("group", { name: "Result" }).textContent()), {
    tag: MARKUP,
  });
});

test("10,000 items are read a page at a time, and only while that can show something new", async () => {
  const { id } = await server.api("/v1/batches", {
    task: { payload: "Go", verify: { command: gate("never") } },
    agents: ["tidy", "wordy"],
    items: Array.from({ length: 5000 }, (_, index) => ({ key: `item-${index}` })),
    concurrency: 1,
    budget: { time: "1h" },
  });
  const asked = [];
  page.on(
    "request",
    (request) => request.url().includes("/v1/batches") && asked.push(request.url()),
  );
  await page.clock.install();
  await go(`/batches/${id}`);
  await link("Next").click();
  await page.getByText("101–200 of 10000").waitFor();
  assert.equal((await cells()).length, 100);
  const compare = link("Compare the agents on item-90");
  await compare.focus();
  const scrolled = await page.locator(".page").evaluate((box) => box.scrollTop);
  assert.ok(scrolled > 0);

  await server.end("SIGKILL");
  await page.getByText("Offline").waitFor();
  server = await machine.start("serve", `--port=${new URL(server.url).port}`);
  await page.waitForResponse((answer) => answer.url().includes("/v1/batches") && answer.ok());

  // An answer on the socket also keeps the page from taking the skipped time for a dead line.
  const roundTrip = () =>
    page.evaluate(() => import("/assets/core/socket.js").then(({ socket }) => socket.ask("me")));
  /** Lets 20 s pass, and gives the number of requests that the page has made in them. */
  const polls = async () => {
    await roundTrip();
    const before = asked.length;
    for (let step = 0; step < 2; step++) await page.clock.fastForward(10_000).then(roundTrip);
    return asked.length - before;
  };
  const setHidden = (value) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await until(polls);
  await setHidden(true);
  assert.equal(await polls(), 0);
  await setHidden(false);

  await server.api(`/v1/batches/${id}/cancel`, {});
  await until(() => polls().then(() => link("10000 cancelled").isVisible()));
  await button("Remove").waitFor();
  assert.ok(await compare.evaluate((focused) => focused === document.activeElement));
  assert.ok((await page.locator(".page").evaluate((box) => box.scrollTop)) > 0);
  assert.equal(await polls(), 0);
  assert.deepEqual(
    asked.filter((url) => !/limit=(0|100)\b/.test(url)),
    [],
  );

  await button("Retry").click();
  await input("Time in turns").fill("2h");
  await button("Retry", page.getByRole("dialog")).press("Enter");
  await page.getByText("budget: 2h").waitFor();
  await confirm("Cancel", "Cancel the batch");
  await button("Remove").waitFor();
  await compare.click();
  await page.getByRole("heading", { name: "item-90" }).waitFor();
  await assertSoundButForRequests();
});
