// Reviewing a change of a real repository: its files, its diffs, and comments for the agent.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import {
  assertSound,
  chromium,
  closePages,
  Machine,
  newPage,
  open,
  PHONE,
  ROOT,
  until,
} from "./rig.mjs";

const DASHBOARD = "services/gateway/src/main/resources/dev/drover/gateway/face/dashboard";
const STUB = "http://127.0.0.1:8080";
const machine = new Machine(`
agents:
  shell: {protocol: oneshot, command: [sh]}
  claude:
    env: {LLM_BASE_URL: "${STUB}", LLM_API_KEY: dummy-key, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: 1,
          DISABLE_TELEMETRY: 1, DISABLE_ERROR_REPORTING: 1, DISABLE_AUTOUPDATER: 1}
`);
const REPO = { kind: "worktree", path: join(machine.home, "repo") };
const DEEP = "services/billing/src/main/java/com/example/billing/invoices/InvoiceNumbering.java";
const SCRIPTED = `<svg xmlns="http://www.w3.org/2000/svg" onload="window.ran = true"><script>window.ran = true</script></svg>`;
let browser;
let server;
let stub;

before(async () => {
  browser = await chromium();
  const page = await newPage(browser);
  for (const [name, width] of Object.entries({ "repo/logo.png": 40, "wider.png": 60 }))
    writeFileSync(
      machine.write(name, ""),
      await page.screenshot({ clip: { x: 0, y: 0, width, height: 30 } }),
    );
  await page.context().close();
  machine.write(
    "repo/app.js",
    Array.from(
      { length: 120 },
      (_, index) => `const value${index + 1} = load("item", ${index + 1});\n`,
    ).join(""),
  );
  machine.write(`repo/${DEEP}`, "class InvoiceNumbering {}\n");
  machine.write("scripted", SCRIPTED);
  machine.sh(`cd repo; git init -qb main; seq 50 >long; echo gone >old; echo true >run.sh; echo one >café.md
    git add .; git -c user.name=t -c user.email=t@example.com commit -qm first`);
  stub = await startModelStub();
  server = await machine.start("serve");
});

afterEach(() => closePages(browser));
after(async () => {
  await Promise.all([browser.close(), machine.close()]);
  stub.kill();
});

/** The stub gets a network that has only loopback, and the pinned Claude Code joins that network. */
async function startModelStub() {
  const isRoot = process.getuid() === 0;
  const child = spawn(
    "unshare",
    [
      isRoot ? "-n" : "-rn",
      ...["sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec node "$0" 8080 "$1"'],
      join(ROOT, "services/launcher/src/test/resources/model-stub.mjs"),
      machine.write("requests.jsonl", ""),
    ],
    { env: machine.env, stdio: ["ignore", "pipe", "inherit"] },
  );
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  assert.equal(String(printed).trim(), STUB);
  const enter = `nsenter --target ${child.pid} ${isRoot ? "" : "--user --preserve-credentials"} --net`;
  machine.write(
    "bin/claude",
    `#!/bin/sh\nexec ${enter} '${join(ROOT, ".ci/node_modules/.bin/claude")}' "$@"\n`,
  );
  return child;
}

const button = (page, name) => page.getByRole("button", { name, exact: true });
const link = (page, name) => page.getByRole("link", { name, exact: true });
const file = (page, name) => page.getByRole("region", { name, exact: true });
const number = (scope, side, line) => button(scope, `Comment on ${side} line ${line}`);
const editor = (page) => page.getByRole("textbox", { name: "Comment", exact: true });
const card = (page, text) => page.locator(".comment", { hasText: text });
const idle = (view) => until(async () => (await server.api(`/v1${view}`)).state === "idle");
const promptsOf = async (view) =>
  (await server.api(`/v1${view}/turns?items=false`)).turns.map(({ prompt }) => prompt.text);
const treeOf = (page) =>
  page.$$eval("[role=treeitem]", (rows) =>
    rows.map((row) =>
      [row.dataset.status ?? "folder", ...[...row.children].map((part) => part.textContent)].join(
        " ",
      ),
    ),
  );

/** A session that has run the script. */
async function ran(prompt, workspace = REPO) {
  const { id } = await server.api("/v1/sessions", { agent: "shell", workspace, prompt });
  await idle(`/sessions/${id}`);
  return `/sessions/${id}`;
}

async function run(view, text) {
  await server.api(`/v1${view}/prompts`, { text });
  await idle(view);
}

async function comment(scope, side, line, text) {
  await number(scope, side, line).click();
  await editor(scope).fill(text);
  await button(scope, "Save").click();
}

async function sendReview(page) {
  await button(page, "Send to the agent").click();
  await page.getByText("Your review was sent.").waitFor();
}

test("every file is listed and readable on a phone, whatever its kind or its name", async () => {
  const view =
    await ran(`head -c 3500000 /dev/urandom >a.bin; truncate -s 101M huge; cp ~/wider.png logo.png
    mv long moved; rm old; chmod +x run.sh; echo two >>café.md; echo '// end' >>${DEEP}
    rm app.js; mkdir app.js; echo inside >app.js/é; cp ~/scripted z.svg`);
  const page = await open(browser, server, `${view}/changes`, PHONE);
  await page.getByText("11 files changed").waitFor();
  assert.deepEqual(await treeOf(page), [
    "folder app.js",
    "added é +1",
    `folder ${dirname(DEEP)}`,
    "modified InvoiceNumbering.java +1",
    "added a.bin binary",
    "deleted app.js −120",
    "modified café.md +1",
    "added huge left out",
    "modified logo.png binary",
    "renamed moved",
    "deleted old −1",
    "mode run.sh",
    "added z.svg +1",
  ]);
  const shows = {
    "InvoiceNumbering.java": [DEEP, "// end"],
    "deleted app.js": ["app.js", "value120"],
    "café.md": ["café.md", "two"],
    huge: ["huge", "Left out, as it is larger than 100 MiB."],
    "logo.png": ["logo.png", "Before · 40 × 30", "After · 60 × 30"],
    moved: ["moved", "long → moved"],
    "run.sh": ["run.sh", "mode 644 → 755"],
    "z.svg": ["z.svg", "window.ran"],
  };
  for (const [row, [name, ...texts]] of Object.entries(shows)) {
    await page.getByRole("treeitem", { name: row }).click();
    for (const text of texts) await file(page, name).getByText(text).first().waitFor();
  }
  assert.equal(await file(page, "app.js").getByText("inside").count(), 0);
  const cut = await page.$$eval(".changed-file header code, .tree .name", (names) =>
    names
      .filter(
        (name) =>
          name.scrollWidth > name.clientWidth + 1 ||
          name.getBoundingClientRect().right > innerWidth,
      )
      .map((name) => name.textContent),
  );
  assert.deepEqual(cut, []);
  assert.equal(await page.evaluate("window.ran"), undefined);

  await page.getByLabel("Filter files").fill(" CAFÉ ");
  await file(page, "moved").waitFor({ state: "detached" });
  assert.deepEqual(await treeOf(page), ["modified café.md +1"]);
  await assertSound(page);
});

test("a diff has numbers, colours and changed words, on two sides, with more context", async () => {
  const view = await ran(`sed -i '60s/item/thing/' app.js`);
  await run(view, "echo later >later");
  const page = await open(browser, server, `${view}/changes`, { colorScheme: "dark" });
  const app = file(page, "app.js");
  await app.locator(".diff-line.added .hljs-keyword").getByText("const").waitFor();
  assert.deepEqual(await app.locator("mark").allTextContents(), ["item", "thing"]);
  await button(page, "Side by side").click();
  assert.deepEqual(await app.locator(".diff-pair:has(mark) code").allTextContents(), [
    'const value60 = load("item", 60);',
    'const value60 = load("thing", 60);',
  ]);
  await button(app, "Previous 20").click();
  await button(app, "Show 36 lines").waitFor();
  assert.match(
    await app.locator(".diff-pair", { has: number(page, "new", 37) }).textContent(),
    /value37 /,
  );
  await button(app, "Show the rest").or(button(app, "Show 57 lines")).click();
  await number(app, "new", 120).waitFor();
  await assertSound(page);

  await app.getByLabel("Viewed").check();
  await page.reload();
  await page.getByText("1 of 2 viewed").waitFor();
  assert.equal(await app.locator(".diff").count(), 0);
  await page.context().setOffline(true);
  await run(view, `sed -i '60s/thing/other/' app.js`);
  await page.context().setOffline(false);
  await app.getByText("changed since viewed").waitFor();

  const picker = page.getByLabel("Changes of");
  await picker.selectOption(
    await picker.locator("option", { hasText: "s/item/thing/" }).getAttribute("value"),
  );
  await page.getByText("1 file changed").waitFor();
  await app.locator("mark").getByText("thing").waitFor();

  // As a gateway answers beside a worker of an earlier release, which DiffsTest has.
  const json = { code: "upgrade_required", detail: "Worker w1 runs an earlier release." };
  await page.route("**/content?*", (route) => route.fulfill({ status: 503, json }));
  await button(app, "Previous 20").click();
  await app.getByText(`More lines cannot be shown. ${json.detail}`).waitFor();
});

test("a running turn's writes appear, and the reader keeps their place and their comment", async () => {
  const step = (number, script) => machine.write(`step${number}`, script);
  const view = await ran("true");
  await server.api(`/v1${view}/prompts`, {
    text: "for step in ~/step1 ~/step2 ~/step3; do until [ -s $step ]; do sleep 0.1; done; sh $step; done",
  });
  const page = await open(browser, server, `${view}/changes`);
  await page.getByText("No changes yet").waitFor();
  step(1, "sed -i '0~10s/item/thing/' app.js");
  const app = file(page, "app.js");
  await number(app, "new", 80).click();
  await page.keyboard.type("Half a");
  const top = async () => (await editor(page).boundingBox()).y;
  const was = await top();

  step(2, "seq 30 >a-new-file; sed -i '1i // one more line' app.js");
  await page.getByRole("article", { name: "Comment on new line 81" }).waitFor();
  assert.ok(Math.abs((await top()) - was) < 3, "The comment has moved on the screen");
  await page.keyboard.type(" thought");
  assert.equal(await editor(page).inputValue(), "Half a thought");
  assert.ok((await server.api(`/v1${view}`)).turn);
  step(3, "true");
  await idle(view);
  await assertSound(page);
});

test("comments are kept, follow their lines or become outdated, and go as one prompt", async () => {
  const view = await ran(`sed -i '20s/item/first/;60s/item/second/;100d' app.js; echo new >extra`);
  const page = await open(browser, server, `${view}/changes`);
  const app = file(page, "app.js");
  await comment(app, "new", 20, "Name it better");
  await comment(app, "old", 100, "Why remove it?");
  await comment(app, "new", 18, "Never mind");
  await comment(file(page, "extra"), "new", 1, "Not needed");
  await number(app, "new", 59).focus();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await number(app, "new", 58).click({ modifiers: ["Shift"] });
  await page.keyboard.type("These three");
  await link(page, "Trace").click();
  await link(page, "Changes").click();
  await page.reload();
  assert.equal(await editor(page).inputValue(), "These three");
  await editor(page).press("Control+Enter");
  await button(card(page, "Never mind"), "Remove").press("Enter");
  await button(card(page, "Why remove it?"), "Edit").click();
  await page.keyboard.type(" Keep it.");
  await button(page, "Save").click();

  await run(view, `sed -i '20s/first/changed/;1i // one more line' app.js; rm extra`);
  await card(page, "These three").getByText("New lines 59-61").waitFor();
  for (const text of ["Name it better", "Not needed"])
    await card(page, text).getByText("outdated").waitFor();
  await assertSound(page);
  await button(page, "Finish the review").click();
  await page.getByLabel("Overall remark").fill("Nearly there.");
  // So that no shell runs the review.
  await server.api(`/v1${view}/park`, {});
  await page.getByText("the review waits until you resume it").waitFor();
  await assertSound(page);

  // The gateway takes the prompt, and its answer is lost.
  await page.route("**/prompts", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await sendReview(page);
  const prompts = await promptsOf(view);
  assert.equal(prompts.length, 3);
  const outdated = "Outdated: this code has changed since the comment was written.";
  const fenced = (...lines) => ["```", ...lines, "```"].join("\n");
  assert.deepEqual(prompts[2].split("\n\n"), [
    "Please address this review of your changes, with 4 line comments.",
    "Nearly there.",
    "Each comment names its file from the top of the repository, and quotes the code that it is about.",
    ...["## 1. app.js, line 20, new side (after the change)", outdated],
    ...[fenced('const value20 = load("first", 20);'), "Name it better"],
    "## 2. app.js, lines 59-61, new side (after the change)",
    fenced(
      'const value58 = load("item", 58);',
      'const value59 = load("item", 59);',
      'const value60 = load("second", 60);',
    ),
    "These three",
    "## 3. app.js, line 100, old side (before the change)",
    ...[fenced('const value100 = load("item", 100);'), "Why remove it? Keep it."],
    ...["## 4. extra, line 1, new side (after the change)", outdated, fenced("new"), "Not needed"],
  ]);
  assert.equal(await page.locator(".comment").count(), 0);
});

test("a comment moves only to the one place that is clearly its own", async () => {
  const { anchorAt, relocate } = await import(join(ROOT, DASHBOARD, "review/anchor.js"));
  /** Each letter is a line. Gives the line that a comment on the third is at afterwards. */
  const moved = (before, after) =>
    relocate(
      anchorAt((line) => before[line - 1], 3, 3),
      [...after],
    )?.start;
  assert.equal(moved("ab}cd}", "xab}cd}"), 4);
  assert.equal(moved("ab}cd", "b}xab}cd"), 6);
  assert.equal(moved("ab}cd}", "abcd}"), undefined);
  assert.equal(moved("ab}cd", "ab}cdab}cd"), undefined);
});

test("a viewer cannot comment, and comments end with the sign-in", async () => {
  const view = await ran("echo two >>café.md");
  await server.api(`/v1${view}/shares`, { user: "vic", access: "view" });
  const { token } = await server.api("/v1/tokens", { name: "vic", user: "vic", role: "member" });
  const page = await open(browser, server, `${view}/changes`);
  await comment(page, "new", 2, "A private thought");
  await button(page, "Sign out").click();
  await page.getByLabel("Token").fill(token);
  assert.doesNotMatch(await page.evaluate("JSON.stringify(localStorage)"), /private/);
  await page.keyboard.press("Enter");
  await page.getByRole("navigation", { name: "Main" }).waitFor();
  await page.evaluate(
    (address) => import("/assets/core/router.js").then(({ navigate }) => navigate(address)),
    `${view}/changes`,
  );
  await page.locator(".diff").getByText("two").waitFor();
  assert.equal(await page.locator(".comment, button.number").count(), 0);
});

test("Files shows a long source and a picture, and runs neither SVG nor HTML", async () => {
  const view =
    await ran(`for n in $(seq 30); do cat app.js; done >all.js; cp ~/scripted a.svg; cp a.svg a.html
    { cat a.svg; printf '\\0'; } >fake.png`);
  const page = await open(browser, server, `${view}/files?path=all.js`, PHONE);
  await page.locator(".hljs-keyword").first().waitFor();
  await button(page, "Show more of 3200 lines").click();
  await page.locator(".number[data-line='2400']").waitFor();
  const shows = {
    "a.svg": "window.ran",
    "a.html": "window.ran",
    "fake.png": "not a picture",
    "logo.png": "40 × 30",
  };
  for (const [name, text] of Object.entries(shows)) {
    await link(page, "workspace").click();
    await page.getByRole("link", { name }).click();
    await page.getByText(text).first().waitFor();
  }
  assert.equal(await page.evaluate("window.ran"), undefined);
  await assertSound(page);
});

test("a line comment reaches the model of the real Claude Code, with its file and line", async () => {
  const { id } = await server.api("/v1/sessions", {
    agent: "claude",
    approvals: "allow",
    workspace: REPO,
    prompt: "RUN: sed -i 42s/item/thing/ app.js",
  });
  const view = `/sessions/${id}`;
  const page = await open(browser, server, `${view}/changes`);
  await comment(file(page, "app.js"), "new", 42, "Use a constant here");
  await page.locator(".session-head .badge").getByText("idle").waitFor();
  await button(page, "Finish the review").click();
  await sendReview(page);
  const expected = [
    "## 1. app.js, line 42, new side (after the change)",
    '```\nconst value42 = load("thing", 42);\n```',
    "Use a constant here",
  ].join("\n\n");
  await until(() =>
    readFileSync(join(machine.home, "requests.jsonl"), "utf8").includes(
      JSON.stringify(expected).slice(1, -1),
    ),
  );
  await idle(view);
});
