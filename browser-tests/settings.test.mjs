// Settings: projects, policies, secrets, tokens, webhooks and usage, for each role.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a project names its secrets so.
import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { assertSound, chromium, Machine, newPage, open, PHONE, until, withMock } from "./rig.mjs";

const HOSTILE = `<img src=x onerror=alert(1)>\u202e${"W".repeat(90)}`;
const machine = new Machine(
  withMock(`
  parrot: {protocol: oneshot, command: [cat]}
  keyless: {protocol: oneshot, command: [cat], auth: {mode: api-key, keys: [ITS_KEY]}}
  acme: {protocol: oneshot, command: [acme], install: {npm: acme}}`),
);
let browser;
let server;
let page;

/** An npm registry that has no package, and says so only when it is told to. */
const registryAnswers = Promise.withResolvers();
const registry = createServer((_, response) =>
  registryAnswers.promise.then(() => response.writeHead(404).end()),
);

before(async () => {
  await once(registry.listen(0, "127.0.0.1").unref(), "listening");
  machine.env.npm_config_registry = `http://127.0.0.1:${registry.address().port}`;
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
  page = await open(browser, server, "/settings", {
    permissions: ["clipboard-read", "clipboard-write"],
  });
});

after(() => Promise.all([browser.close(), machine.close()]));

const visit = (view, on = page) => on.goto(`${server.url}/settings/${view}`);
const input = (name, within = page) => within.getByLabel(name, { exact: true });
const choice = (name, within = page) => within.getByRole("combobox", { name, exact: true });
const button = (name, within = page) => within.getByRole("button", { name, exact: true });
const link = (name, within = page) => within.getByRole("link", { name, exact: true });
const group = (name, within = page) => within.getByRole("group", { name, exact: true });
const row = (hasText, on = page) => on.locator(".setting", { hasText });
const title = (name, on = page) => on.getByRole("heading", { name, exact: true }).waitFor();
const alert = (words) => page.getByRole("alert").getByText(words).waitFor();
const storage = (on = page) => on.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
const shownOnce = (on = page) => on.locator(".shown-once code").textContent();

/** Chromium logs each refusal, and these tests ask for many. */
function assertSoundButForRefusals(on = page) {
  on.faults = on.faults.filter((fault) => !/status of 4\d\d|ERR_FAILED/.test(fault));
  return assertSound(on);
}

/** Presses a button that names its object, and then agrees. */
async function confirm(verb, object, on = page) {
  await button(`${verb} ${object}`, on).click();
  const dialog = on.getByRole("dialog", { name: `${verb} ${object}?` });
  await button(verb, dialog).press("Enter");
  await dialog.waitFor({ state: "detached" });
}

/** Creates what the form holds, loses the answer, reloads, and creates it again. */
async function createTwice(route) {
  const taken = Promise.withResolvers();
  await page.route(`**${route}`, async (request) => {
    if (request.request().method() !== "POST") return request.fallback();
    await request.fetch();
    await request.abort();
    taken.resolve();
  });
  await button("Create").click();
  await taken.promise;
  await page.reload();
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await button("Create").click();
}

async function signIn(user, role, view) {
  const { token } = await server.api("/v1/tokens", { name: user, role });
  const theirs = await newPage(browser, { ...PHONE, colorScheme: "dark" });
  const answer = await fetch(`${server.url}/v1/pairings`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
  });
  await visit(`${view}#code=${(await answer.json()).code}`, theirs);
  return theirs;
}

async function finish(session) {
  const { id } = await server.api("/v1/sessions", {
    prompt: "hello",
    approvals: "allow",
    ...session,
  });
  await until(async () =>
    (await server.api(`/v1/sessions/${id}/events`)).events.some(
      ({ type }) => type === "turn.completed",
    ),
  );
  return id;
}

test("a project's form has every field, and keeps them through a refusal, a tab and a reload", async () => {
  await title("No projects yet");
  assert.equal(page.url(), `${server.url}/settings/projects`);
  await link("New project").click();
  await input("Name").fill("shop ");
  await choice("Workspace").selectOption("clone");
  await input("Branch, tag or commit").fill("only-for-a-clone");
  await choice("Workspace").selectOption("directory");
  await input("Path on the worker").fill(` ${machine.home} `);
  await page.getByRole("textbox", { name: "Instructions" }).fill(`Be brief.\n${HOSTILE}`);
  await button("Add skill").click();
  await page.keyboard.type("review");
  await page.getByRole("textbox", { name: "Content" }).fill("Look twice.");
  await button("Add server").click();
  await page.keyboard.type("github");
  await input("Program").fill("cat");
  await button("Add argument").click();
  await page.keyboard.type("two words");
  await button("Add variable").click();
  await page.keyboard.type("GH_TOKEN");
  await input("Value").fill("ghp_in_the_wrong_place");
  await choice("Sandbox").selectOption("host");
  await page.getByRole("textbox", { name: "Hosts that they" }).fill("GitHub.com,\n*.example.com ");
  await input("Wait for limits, at most").fill("6h");
  await button("Add fallback").click();
  await choice("Fall back to").selectOption("understudy");
  await choice("After a failure").selectOption("park");
  await button("Create").click();
  await alert(/looks like a secret.* set NAME under Secrets/);
  assert.equal(await input("Value").inputValue(), "ghp_in_the_wrong_place");
  assert.doesNotMatch(await storage(), /ghp_/);
  await assertSoundButForRefusals();

  await input("Value").fill("${GH_TOKEN}");
  await link("Policies").click();
  await link("Projects").click();
  await link("Go on with it").click();
  await page.reload();
  await button("Create").click();
  await title("shop");
  assert.deepEqual(await server.api("/v1/projects/shop"), {
    id: "shop",
    workspace: { kind: "directory", path: machine.home },
    instructions: `Be brief.\n${HOSTILE}`,
    skills: [{ name: "review", files: { "SKILL.md": "Look twice." } }],
    mcpServers: { github: { command: ["cat", "two words"], env: { GH_TOKEN: "${GH_TOKEN}" } } },
    browser: false,
    sandbox: "host",
    keepSandbox: false,
    workerSelector: {},
    recovery: { wait: "6h", fallback: [{ agent: "understudy" }] },
    onFailure: "park",
    allowHosts: ["github.com", "*.example.com"],
  });
  assert.doesNotMatch(await storage(), /Be brief/);
  await assertSoundButForRefusals();
});

test("a new project replaces none, and an edit keeps what it did not touch", async () => {
  const project = await server.api("/v1/projects", {
    id: "blog",
    workspace: {
      kind: "clone",
      url: "https://git.example.com/blog.git",
      ref: "main",
      setup: "a\nb\n",
      lfs: true,
    },
    skills: [{ name: "s", files: { "SKILL.md": "a\r\nb", "bin/x": "" } }],
    mcpServers: { docs: { url: "https://docs.example.com/mcp", headers: { "X-Team": " a " } } },
    workerSelector: { zone: "a" },
    recovery: {},
    allowHosts: ["a.example.com"],
    verify: { command: "make\nmake test", attempts: 2, protect: ["tests/{a, b}/**"] },
  });
  await visit("projects?new");
  await input("Name").fill("blog");
  await button("Create").click();
  await alert("There is already a project named blog");
  await button("Cancel").click();
  await link("blog").click();
  await link("Edit").click();
  await input("A headless browser").check();
  await input("Attempts").fill("5");
  await server.api("/v1/projects", { ...project, instructions: "Someone else's change." });
  await button("Save").click();
  await title("blog");
  assert.deepEqual(await server.api("/v1/projects/blog"), {
    ...project,
    instructions: "Someone else's change.",
    browser: true,
    verify: { ...project.verify, attempts: 5 },
  });
  await confirm("Remove", "the project blog");
  await link("shop").waitFor();
  await visit("projects/blog");
  await title("There is no project 'blog'");
});

test("a secret that a project lacks is named, set, never shown, and not replaced by accident", async () => {
  await visit("projects");
  await row("shop").getByText("need secrets that are not set: GH_TOKEN").waitFor();
  await link("shop").click();
  await link("Set GH_TOKEN").click();
  await input("Value").fill("a-very-secret-value");
  assert.doesNotMatch(await storage(), /very-secret/);
  await button("Create").click();
  await title("shop");
  await link("Secrets").click();
  await row("GH_TOKEN").getByText("used by MCP: github").waitFor();
  assert.doesNotMatch((await page.content()) + (await storage()), /very-secret/);

  await link("New secret").click();
  await choice("For").selectOption("project shop");
  await choice("Variable").fill("GH_TOKEN");
  await input("Value").focus();
  await page.evaluate(() => navigator.clipboard.writeText("first\nsecond\n"));
  await page.keyboard.press("Control+V");
  await page.getByLabel("It is only a setting").check();
  await button("Create").click();
  await alert("There is already a secret named GH_TOKEN for the project shop");
  await choice("Variable").fill("LINES");
  await button("Create").click();
  await link("Change", row("LINES")).waitFor();
  const stored = async () =>
    (await server.api("/v1/secrets")).secrets.find(({ name }) => name === "LINES")?.value;
  assert.equal(await stored(), "first\nsecond\n");
  await link("Change", row("LINES")).click();
  await input("Value").fill(` ${HOSTILE} `);
  await button("Replace the value").click();
  await row("LINES").getByText("<img src=x").waitFor();
  assert.equal(await stored(), HOSTILE);
  await assertSoundButForRefusals();
  await confirm("Remove", "LINES of the project shop");
  assert.equal(await stored(), undefined);
  await confirm("Re-encrypt", "all secrets and webhooks");
  await page.getByText("0 records had to be encrypted anew.").waitFor();
});

test("a secret's hosts are shown, last through a new value, and can be cleared", async () => {
  const hosts = async () =>
    (await server.api("/v1/secrets")).secrets.find(({ name }) => name === "GH_TOKEN").hosts;
  const change = async (listed) => {
    await link("Change", row("GH_TOKEN")).click();
    await input("Value").fill("another-secret-value");
    if (listed !== undefined) await input("Send it only to these hosts").fill(listed);
    await button("Replace the value").click();
    await link("Change", row("GH_TOKEN")).waitFor();
  };
  await visit("secrets");
  await change("api.github.com, *.example.com");
  await row("GH_TOKEN").getByText("sent only to api.github.com, *.example.com").waitFor();
  await assertSoundButForRefusals();
  await change();
  assert.deepEqual(await hosts(), ["api.github.com", "*.example.com"]);
  await change("");
  assert.equal(await hosts(), undefined);
});

test("a session starts from a project", async () => {
  await visit("projects/shop");
  await link("New session").click();
  await choice("Agent").selectOption("mock");
  await button("Start").click();
  await page.waitForURL(/sessions\/s_/);
  assert.equal((await server.api(`/v1${new URL(page.url()).pathname}`)).project, "shop");
});

test("a policy's error stands at its rule, and a call is tried against the policy", async () => {
  await visit("policies");
  await link("edits").waitFor();
  assert.equal(
    await page.getByText("built in").count(),
    (await server.api("/v1/policies")).policies.length,
  );
  await link("read-only").click();
  await link("Make a copy").click();
  await input("Name").fill("ci");
  await input("Description").fill(HOSTILE);
  await button("Add rule").click();
  await page.keyboard.type("progrm == 'mvn'");
  await button("Create").click();
  await group("rule 4").getByRole("alert").getByText("progrm").waitFor();
  await assertSoundButForRefusals();
  await button("Move rule 4 up").click();
  await group("rule 3").getByRole("alert").waitFor();
  await group("rule 3").getByRole("textbox", { name: "Condition" }).fill("program == 'mvn'");
  await button("Create").click();
  await title("ci");

  const command = page.getByRole("textbox", { name: "Command" });
  const ruling = group("Try a call").getByRole("status");
  await command.fill("mvn test");
  await button("Try").click();
  await ruling.getByText("By rule 3.").waitFor();
  assert.match(await ruling.textContent(), /^allow/);
  await command.fill("mvn test; rm x");
  await ruling.getByText("allow").waitFor({ state: "detached" });
  await button("Try").click();
  await ruling.getByText("No rule holds.").waitFor();
  assert.match(await ruling.textContent(), /^deny/);
  await assertSoundButForRefusals();
});

test("a token is made once though its answer is lost, is shown once, and is revoked", async () => {
  await visit("tokens?new");
  await input("Name").fill("nightly");
  await choice("User").fill("two words");
  await button("Create").click();
  await alert("A user's name is");
  await choice("User").fill("robot");
  await choice("Role").selectOption("viewer");
  await choice("Expires in").fill("2d");
  await createTwice("/v1/tokens");
  const token = await shownOnce();
  await button("Copy").click();
  await page.getByText("Copied.").waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), token);
  assert.ok(!(await storage()).includes(token));
  assert.match(await row("nightly").textContent(), /2 d left.*user robot.*viewer.*made by admin/);
  await assertSoundButForRefusals();
  const me = () => fetch(`${server.url}/v1/me`, { headers: { Authorization: `Bearer ${token}` } });
  assert.equal((await (await me()).json()).user, "robot");

  await page.reload();
  await row("nightly").waitFor();
  assert.ok(!(await page.content()).includes(token));
  await confirm("Revoke", "the token nightly of robot");
  assert.equal((await me()).status, 401);
});

test("a webhook's secret is seen though its answer is lost, and a failure is shown and sent again", async (t) => {
  const taken = [];
  let status = 503;
  const endpoint = createServer(async (request, response) => {
    const body = await text(request);
    if (status === 200) taken.push({ ...request.headers, body });
    response.writeHead(status, { "Retry-After": 3600 }).end();
  });
  await once(endpoint.listen(0, "127.0.0.1"), "listening");
  t.after(() => endpoint.close().closeAllConnections());

  await visit("webhooks");
  await link("New webhook").click();
  await input("Name").fill("chat");
  await input("URL").fill(`http://127.0.0.1:${endpoint.address().port}/hook`);
  await createTwice("/v1/webhooks");
  const secret = await shownOnce();
  await button("Done").click();
  assert.ok(!((await page.content()) + (await storage())).includes(secret));

  await finish({ agent: "mock", title: HOSTILE, labels: { team: "web" } });
  await until(
    async () => (await server.api("/v1/webhooks/chat/deliveries")).deliveries[0]?.outcome,
  );
  await link("Webhooks").click();
  await row("chat").getByText("Not delivered: HTTP 503").waitFor();
  await link("chat").click();
  await button("Pause").click();
  await button("Resume").click();
  await button("Pause").waitFor();
  await assertSoundButForRefusals();
  status = 200;
  await confirm("Redeliver all", "undelivered messages of chat");
  const message = await until(() => taken[0]);
  const signature = createHmac("sha256", Buffer.from(secret.slice("whsec_".length), "base64"))
    .update(`${message["webhook-id"]}.${message["webhook-timestamp"]}.${message.body}`)
    .digest("base64");
  assert.equal(message["webhook-signature"], `v1,${signature}`);
  await row("turn.completed").getByText("HTTP 200").waitFor();
  await button("Redeliver").press("Enter");
  assert.equal((await until(() => taken[1]))["webhook-id"], message["webhook-id"]);

  const own = `whsec_${Buffer.alloc(24, 7).toString("base64")}`;
  await link("Edit").click();
  await input("Your own signing secret").fill(own);
  await page.getByLabel("A turn ends").uncheck();
  await button("Save").click();
  await title("chat");
  const { url, events } = await server.api("/v1/webhooks/chat");
  assert.deepEqual(events, [
    "turn.failed",
    "interaction.requested",
    "agent.failed",
    "budget.warning",
    "automation.paused",
  ]);
  assert.equal((await server.api("/v1/webhooks", { id: "chat", url })).secret, own);
  await confirm("Remove", "the webhook chat");
  await title("No webhooks yet");
});

test("usage is grouped and filtered by its address, and names what has no price", async () => {
  await finish({ agent: "parrot" });
  const { total } = await server.api("/v1/usage");
  const lines = () =>
    page
      .getByRole("row")
      .evaluateAll((rows) =>
        rows.map(({ cells }) => [...cells].map((cell) => cell.textContent).join("\t")),
      );
  await visit("usage");
  await page.getByText(/1 turn of parrot/).waitFor();
  assert.match((await lines()).at(-1), new RegExp(`^Total\t≥ \\$[\\d.]+\t${total.turns}\t1\t`));
  assert.match((await lines()).at(-2), /^parrot\s+No price/);

  await page.getByRole("checkbox", { name: "Session" }).check();
  await page.getByText("Filters and label keys").click();
  await input("Group by the label keys").fill("team");
  await input("Only the agent").fill("mock ");
  await page.keyboard.press("Enter");
  await choice("Period").selectOption("The last 7 days");
  await page.reload();
  await page.getByRole("row", { name: /mock <img src=x.* web/ }).waitFor();
  assert.equal((await lines()).filter((line) => line.startsWith("parrot")).length, 0);
  await assertSoundButForRefusals();
  await choice("Period").selectOption("Last month");
  await title("No turn matches");
  await input("From").fill("2999-01-01");
  await alert("is after");
});

test("a member and a viewer are offered only what they may do, and a draft ends with the sign-in", async () => {
  const tabs = (on) =>
    on.getByRole("navigation", { name: "Settings" }).getByRole("link").allTextContents();
  const ann = await signIn("ann", "member", "projects/shop");
  await link("New session", ann).waitFor();
  assert.deepEqual(await tabs(ann), ["Projects", "Policies", "Tokens", "Usage"]);
  assert.equal(
    await ann
      .locator("main")
      .getByText(/^(Edit|Remove|Secrets)$/)
      .count(),
    0,
  );
  await assertSound(ann);
  await visit("projects/shop?edit", ann);
  await title("Only admins can change projects", ann);
  await visit("secrets", ann);
  await title("Only admins can see secrets", ann);
  await visit("audit", ann);
  await title("Only admins can see the audit trail", ann);
  await link("Usage", ann).click();
  await title("No usage yet", ann);

  const vic = await signIn("vic", "viewer", "projects");
  await title("Only members and admins can see projects", vic);
  assert.deepEqual(await tabs(vic), ["Policies", "Tokens", "Usage"]);
  await link("Policies", vic).click();
  await link("ci", vic).waitFor();
  assert.equal(await link("New policy", vic).count(), 0);
  await assertSound(vic);
  await link("Tokens", vic).click();
  await link("New token", vic).click();
  await input("Name", vic).fill("half-done");
  assert.deepEqual(await choice("Role", vic).getByRole("option").allTextContents(), ["Viewer"]);
  assert.match(await storage(vic), /half-done/);
  await link("Tokens", vic).click();
  await button("Revoke the token browser of vic", vic).click();
  assert.equal(await row("", vic).count(), 2);
  await vic.getByText("This browser is signed in with it.").waitFor();
  await button("Revoke", vic).press("Enter");
  await vic.getByLabel("Link or token").waitFor();
  assert.doesNotMatch(await storage(vic), /half-done/);

  await visit("tokens");
  await choice("Whose tokens").selectOption("ann");
  await confirm("Revoke all", "2 tokens of ann");
  await ann.getByLabel("Link or token").waitFor();
});

test("an agent's card follows an install through a reload, and gives a cause in place of a command", async () => {
  await page.goto(`${server.url}/agents`);
  const keyless = page.getByRole("article", { name: "keyless" });
  await keyless.getByText("It has no API key.").waitFor();
  assert.doesNotMatch(await keyless.textContent(), /drover agents/);
  const card = page.getByRole("article", { name: "acme" });
  await button("Install", card).press("Enter");
  await card.getByRole("status").waitFor();
  await page.reload();
  await card.getByRole("status").waitFor();
  registryAnswers.resolve();
  await button("Install", card).waitFor();
  await page.reload();
  await card.getByText("Its install failed.").waitFor();
  assert.doesNotMatch(await card.textContent(), /drover agents/);
});
