// Choosing a workspace, reading its changes, and publishing them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import {
  assertSound,
  chromium,
  closePages,
  Machine,
  newPage,
  open,
  PHONE,
  until,
  withMock,
} from "./rig.mjs";

const machine = new Machine(
  withMock(
    `
  shell: {protocol: oneshot, command: [sh]}`,
    "\nlimits: {sessionOutput: 256KiB}\n",
  ),
);
const GIT = "git -c user.name=t -c user.email=t@example.com";
let browser;
let server;

before(async () => {
  machine.sh(`git init -qb main repo; cd repo; seq 50 >long; echo gone >old; echo true >run.sh
    git add .; ${GIT} commit -qm first; git tag v1; echo later >later; git add .; ${GIT} commit -qm second`);
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
});

afterEach(() => closePages(browser));
after(() => Promise.all([browser.close(), machine.close()]));

const button = (page, name) => page.getByRole("button", { name, exact: true });
const link = (page, name) => page.getByRole("link", { name, exact: true });
const idle = (view) => until(async () => (await server.api(`/v1${view}`)).state === "idle");
const running = async (view) => (await server.api(`/v1${view}/requests`)).requests;

/** A session that has run the script. */
async function ran(prompt, workspace) {
  const { id } = await server.api("/v1/sessions", { agent: "shell", workspace, prompt });
  await idle(`/sessions/${id}`);
  return `/sessions/${id}`;
}

/** A session with work to push to a remote, which holds every push until `release` is called. */
async function withHeldRemote(name) {
  machine.sh(`git clone -q --bare repo ${name}.git; touch ${name}.held`);
  const held = join(machine.home, `${name}.held`);
  machine.write(
    `${name}.git/hooks/pre-receive`,
    `#!/bin/sh\nwhile [ -e ${held} ]; do sleep 0.1; done\n`,
  );
  const view = await ran("echo a >a", { kind: "clone", url: join(machine.home, `${name}.git`) });
  const branches = () => machine.sh(`git -C ${name}.git branch --format='%(refname:short)'`);
  return { view, branches, release: () => machine.sh(`rm ${held}`) };
}

async function openPublish(page) {
  await button(page, "More").click();
  await button(page, "Publish").click();
  return page.getByRole("dialog");
}

/** Shares a session with a new user, and returns their token. */
async function share(view, user, access) {
  await server.api(`/v1${view}/shares`, { user, access });
  return machine.sh(`"$DROVER" tokens create ${user} --url ${server.url} 2>&1`).match(/drv_\S+/)[0];
}

const postAs = (token, route, body) =>
  fetch(server.url + route, {
    method: "POST",
    body: JSON.stringify(body),
    headers: { Authorization: `Bearer ${token}` },
  }).then((answer) => answer.json());

test("a publish is still shown after a reload, bars a second one, and can be stopped", async () => {
  const { view, branches, release } = await withHeldRemote("reloaded");
  const page = await open(browser, server, view, PHONE);
  const dialog = await openPublish(page);
  await page.getByLabel("Push it to origin").uncheck();
  await button(dialog, "Commit").waitFor();
  await page.getByLabel("Push it to origin").check();
  await button(dialog, "Cancel").waitFor();
  await button(dialog, "Commit and push").click();
  const line = "admin began a publish. The worker is publishing (git push).";
  await dialog.getByText(line).waitFor();
  await button(dialog, "Close").waitFor();

  await page.reload();
  await page.getByText(line).waitFor();
  await assertSound(page);
  await link(page, "Trace").click();
  await page.getByText(line).waitFor();
  await openPublish(page);
  await dialog.getByText(line).waitFor();
  assert.ok(await dialog.locator(".primary").evaluate((submit) => submit.disabled));
  await assertSound(page);
  await button(dialog, "Stop publishing").click();
  await button(dialog, "Cancel").waitFor();
  assert.deepEqual(await running(view), []);
  assert.equal(branches(), "main\n");

  release();
  await page.getByLabel("Branch").fill("second-try");
  await button(dialog, "Commit and push").click();
  await dialog.waitFor({ state: "detached" });
  assert.equal(branches(), "main\nsecond-try\n");
});

test("another user's publish is shown, and a viewer cannot stop it", async () => {
  const { view, branches, release } = await withHeldRemote("shared");
  const [ann, vic] = [await share(view, "ann", "control"), await share(view, "vic", "view")];
  const viewer = await newPage(browser);
  await viewer.goto(`${server.url}${view}#code=${(await postAs(vic, "/v1/pairings", {})).code}`);
  await viewer.getByText("You can view this session").waitFor();

  // A hidden page does not poll, so this dialog is as out of date as one between two polls.
  const owner = await open(browser, server, view);
  await owner.evaluate(() => Object.defineProperty(document, "hidden", { value: true }));
  const dialog = await openPublish(owner);
  const published = postAs(ann, `/v1${view}/publish`, { branch: "anns", push: true });
  await viewer.getByText("ann began a publish. The worker is publishing (git push).").waitFor();
  assert.equal(await button(viewer, "Stop publishing").count(), 0);
  await button(dialog, "Commit and push").click();
  await dialog.getByText("ann began a publish first, so yours was not begun.").waitFor();

  release();
  assert.ok((await published).pushed);
  await viewer.getByText("ann began a publish").waitFor({ state: "detached" });
  assert.equal(branches(), "anns\nmain\n");
  await assertSound(viewer);
});

test("a publish that fails after its dialog was closed says so on the page", async () => {
  const { view, release } = await withHeldRemote("closed");
  const page = await open(browser, server, `${view}/files`);
  const dialog = await openPublish(page);
  await button(dialog, "Commit and push").click();
  await dialog.getByText("(git push)").waitFor();
  await button(dialog, "Close").click();
  await dialog.waitFor({ state: "detached" });
  await button(page, "Stop publishing").click();
  await page.getByRole("alert").getByText("cancelled").waitFor();
  await button(page, "Dismiss").click();
  await page.getByRole("alert").waitFor({ state: "detached" });
  release();
});

test("the form gives a clone and a worktree their ref, credential and set-up command", async () => {
  for (const [kind, place] of Object.entries({ clone: "Repository URL", worktree: "Path on" })) {
    const page = await open(browser, server, "/new?agent=shell", PHONE);
    await page.getByLabel("Workspace").selectOption(kind);
    await page.getByLabel(place).fill(join(machine.home, "repo"));
    await page.getByLabel("Branch, tag or commit").fill("v1");
    await page.getByLabel("Set-up command").fill("echo ready >state");
    await page.getByLabel("Prompt").fill('echo "$(cat state) at $(git log -1 --format=%s)"');
    await assertSound(page);
    if (kind === "clone") {
      await page.getByLabel("Git credential").fill("nobodys");
      await button(page, "Start").click();
      await page.getByRole("alert").getByText("nobodys").waitFor();
      await page.getByLabel("Git credential").clear();
    }
    await button(page, "Start").click();
    await page.getByText("ready at first").waitFor();
  }
});

test("changes say what happened to each file, and a turn's name its prompt", async () => {
  const script = "echo '<b>new</b>' >new; rm old; mv long moved; chmod +x run.sh; echo 2 >>later";
  const view = await ran(script, { kind: "worktree", path: join(machine.home, "repo") });
  await server.api(`/v1${view}/prompts`, { text: "true" });
  await idle(view);
  const page = await open(browser, server, view, PHONE);
  await link(page, "What it changed").first().click();
  await page.locator("q").getByText(script).waitFor();
  await page.getByText("5 files changed").waitFor();
  const labels = await page.$$eval(".changed-file > header", (files) =>
    files.map((file) => [...file.querySelectorAll("code, .badge")].map((part) => part.textContent)),
  );
  assert.deepEqual(labels.sort(), [
    ["later"],
    ["long → moved", "renamed"],
    ["new", "added"],
    ["old", "deleted"],
    ["run.sh", "mode 644 → 755"],
  ]);
  await assertSound(page);
});

test("after a rebase, changes switch between the two bases", async () => {
  machine.sh("git clone -q repo moving");
  const view = await ran(`echo x >mine; git add mine; ${GIT} commit -qm mine`, {
    kind: "worktree",
    path: join(machine.home, "moving"),
  });
  machine.sh(`cd moving; echo y >theirs; git add theirs; ${GIT} commit -qm theirs`);
  await server.api(`/v1${view}/prompts`, { text: `${GIT} rebase -q main` });
  await idle(view);
  const page = await open(browser, server, `${view}/changes`, PHONE);
  await page.getByText("1 file changed").waitFor();
  await link(page, "Compare with the first base").click();
  await page.getByRole("tree").getByText("theirs").waitFor();
  await assertSound(page);
  await link(page, "Compare with the current base").click();
  await page.getByText("1 file changed").waitFor();
});

test("only a turn with a checkpoint offers its changes and a fork", async () => {
  machine.sh("git clone -q repo away");
  const view = await ran(undefined, { kind: "directory", path: join(machine.home, "away") });
  machine.sh("mv away back");
  const page = await open(browser, server, view);
  await server.api(`/v1${view}/prompts`, { text: "true" });
  await page.locator(".badge").getByText("no workspace").waitFor();
  machine.sh("mv back away");
  await server.api(`/v1${view}/prompts`, { text: "exit 1" });
  await server.api(`/v1${view}/prompts`, { text: "true" });
  await page.locator(".turn-end").nth(2).waitFor();
  const offers = await page.$$eval(".turn-end", (ends) =>
    ends.map((end) => [...end.querySelectorAll("a, button")].map((offer) => offer.textContent)),
  );
  const both = ["What it changed", "Rewind to here", "Fork from here", "Race from here"];
  assert.deepEqual(offers, [[], both, both]);
});

test("a conversation can be left in the frame in which it is drawn", async () => {
  const view = await ran(`${": a long prompt\n".repeat(100)}echo a >a`, { kind: "scratch" });
  const page = await open(browser, server, "/");
  await page.addInitScript(() => {
    new MutationObserver(() => document.querySelector(".turn-end a")?.click()).observe(document, {
      childList: true,
      subtree: true,
    });
  });
  await page.goto(server.url + view);
  await page.getByText("1 file changed").waitFor();
  await assertSound(page);
});

test("a turn that passes the output limit says so, and so does a partial search", async () => {
  const view = await ran("head -c 300000 /dev/zero | tr '\\0' x", { kind: "scratch" });
  const page = await open(browser, server, view);
  await page.getByText(/passed limits\.sessionOutput \(256KiB\)/).waitFor();

  // A real index is built too quickly to be seen.
  await page.route(/\/v1\/sessions\?.*q=zero/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, json: { ...(await response.json()), partial: true } });
  });
  await link(page, "Sessions").click();
  await page.getByLabel("Search").fill("zero");
  await page.getByText("The search index is still being built").waitFor();
  await assertSound(page);
});
