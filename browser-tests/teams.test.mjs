// An admin and two members on one server: their own credentials, teams, `drover login`, and a leaver.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { identityProvider, SECRET } from "./identity-provider.mjs";
import {
  assertSound,
  chromium,
  Machine,
  newPage,
  open,
  PHONE,
  ROOT,
  until,
  withMock,
} from "./rig.mjs";

const provider = await identityProvider();
const machine = new Machine(
  withMock(
    `
  player: {protocol: acp, command: [node, ${JSON.stringify(join(import.meta.dirname, "player.mjs"))}]}
  keyed:
    protocol: oneshot
    command: [sh, -c, 'cat >/dev/null; echo "a key of $(printenv ITS_KEY | tr -cd a-z | wc -c) letters"']
    auth: {mode: api-key, keys: [ITS_KEY]}`,
    `
oidc: {issuer: "${provider.issuer}", clientId: drover, clientSecret: "${SECRET}", members: engineers}
`,
  ),
);
let browser;
let server;
let admin;
let ann;
let bob;

before(async () => {
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
  provider.open(server.url);
  await server.api("/v1/projects", { id: "shop" });
  [admin, ann, bob] = await Promise.all([
    open(browser, server, "/settings/teams"),
    signIn("ann", server.url),
    signIn("bob", server.url, { ...PHONE, colorScheme: "dark", timezoneId: "Asia/Tokyo" }),
  ]);
});

after(() => Promise.all([browser.close(), machine.close()]));

const input = (within, name) => within.getByLabel(name, { exact: true });
const choice = (within, name) => within.getByRole("combobox", { name, exact: true });
const button = (within, name) => within.getByRole("button", { name, exact: true });
const link = (within, name) => within.getByRole("link", { name, exact: true });
const group = (page, name) => page.getByRole("group", { name, exact: true });
const row = (page, hasText) => page.locator(".setting", { hasText });
const alert = (page, words) => page.getByRole("alert").getByText(words).waitFor();
const offers = (page, name) => choice(page, name).getByRole("option").allTextContents();
const sessionOn = (page) => server.api(`/v1${new URL(page.url()).pathname}`);
const secrets = async () => (await server.api("/v1/secrets")).secrets;

/** Goes to a view as a link would, which is quicker than loading the page. */
const go = (page, view) =>
  page.evaluate(
    (to) => import("/assets/core/router.js").then(({ navigate }) => navigate(to)),
    view,
  );

async function signIn(name, address, options) {
  const page = await newPage(browser, options);
  await page.goto(address);
  await button(page, "Use single sign-on").click();
  await page.getByLabel("Name").fill(name);
  await page.keyboard.press("Enter");
  await page.waitForURL(new URL(address).href);
  page.faults = page.faults.filter((fault) => !fault.startsWith(`requested ${provider.issuer}`));
  return page;
}

/** Chromium logs each refusal, and these tests ask for many. */
async function assertSoundButForRefusals(page) {
  page.faults = page.faults.filter((fault) => !/status of 4\d\d/.test(fault));
  return assertSound(page);
}

/** A key presses a button at once, where a tap must wait until it has settled. */
async function finishDialog(page, verb) {
  await button(page.getByRole("dialog"), verb).press("Enter");
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

async function choose(page, control) {
  await button(page, "More").click();
  await button(page, control).click();
}

async function startSession(page, view, prompt) {
  await go(page, view);
  await input(page, "Prompt").fill(prompt);
  await button(page, "Start").click();
  await page.waitForURL(/sessions\/s_/);
}

test("a member with no key is led to their account, and nobody else gets the key", async () => {
  const card = (page) => page.getByRole("article", { name: "keyed" });
  await card(ann).getByText("It has no API key.").waitFor();
  assert.doesNotMatch(await card(ann).textContent(), /drover agents/);
  await assertSoundButForRefusals(ann);
  await link(card(ann), "Use your own key").click();
  await input(ann, "Key").fill(" annsownkey ");
  await finishDialog(ann, "Store the key");
  await row(ann, "keyed").getByText("your own", { exact: true }).waitFor();
  await startSession(ann, "/new?agent=keyed", "hello");
  await ann.getByText("a key of 10 letters").waitFor();

  await choose(ann, "Share");
  await input(ann, "User").fill("bob");
  await choice(ann, "Access").selectOption("control");
  await ann.getByText("They use your keys, git logins and budget").waitFor();
  await finishDialog(ann, "Save");
  await ann.getByRole("status").getByText("They can also read ITS_KEY of keyed").waitFor();
  await assertSoundButForRefusals(ann);

  await link(bob, "Settings").tap();
  await bob.getByRole("link", { name: "Account" }).tap();
  await row(bob, "keyed").getByText("no key").waitFor();
  await assertSoundButForRefusals(bob);
});

test("a member's git credential and author outlast a refusal and a reload", async () => {
  await go(ann, "/account");
  await button(ann, "New git credential").click();
  const dialog = ann.getByRole("dialog");
  await input(dialog, "Name").fill("forge");
  await input(dialog, "For repositories under").fill("https://git.example.com/acme?x");
  await input(dialog, "Token or password").fill("her-git-token");
  await button(dialog, "Store").press("Enter");
  await alert(ann, "no login, query or space");
  await assertSoundButForRefusals(ann);
  await ann.reload();
  await button(ann, "New git credential").click();
  assert.equal(await input(dialog, "Name").inputValue(), "forge");
  assert.equal(await input(dialog, "Token or password").inputValue(), "");
  await input(dialog, "For repositories under").fill("https://git.example.com/acme");
  await input(dialog, "Token or password").fill("her-git-token");
  await finishDialog(ann, "Store");
  await row(ann, "forge").getByText("https://git.example.com/acme").waitFor();
  assert.equal((await secrets()).find(({ git }) => git).owner, "ann");

  await input(ann, "Name").fill("Ann Åberg ");
  await input(ann, "Email address").fill("no address");
  await ann.keyboard.press("Enter");
  await alert(ann, /address/);
  await input(ann, "Email address").fill("ann@example.com");
  await ann.keyboard.press("Enter");
  await ann.getByText("Saved.").waitFor();
  await ann.reload();
  assert.equal(await input(ann, "Name").inputValue(), "Ann Åberg");
  assert.doesNotMatch(
    await ann.evaluate("JSON.stringify(localStorage)"),
    /her-git-token|annsownkey/,
  );
});

test("an admin gives a project a key and a git credential, and is not offered a member's", async () => {
  await go(admin, "/settings/secrets?new&project=shop");
  await choice(admin, "Given to").selectOption("keyed");
  await choice(admin, "Variable").fill("ITS_KEY");
  await input(admin, "Value").fill("theprojectskey");
  await button(admin, "Create").click();
  await admin.getByText("ITS_KEY for keyed").waitFor();
  await link(admin, "Secrets").click();
  await row(admin, "agent keyed in the project shop").waitFor();
  assert.equal(await row(admin, "").count(), 1);
  await startSession(bob, "/new?agent=keyed&project=shop", "hello");
  await bob.getByText("a key of 14 letters").waitFor();

  await link(admin, "Git").click();
  await admin.getByRole("heading", { name: "No git credentials yet" }).waitFor();
  await button(admin, "New git credential").click();
  await input(admin, "Name").fill("forge");
  await choice(admin, "Used by").selectOption("shop");
  await input(admin, "For repositories under").fill("https://git.example.com");
  await input(admin, "Token or password").fill("the-projects-token");
  await finishDialog(admin, "Store");
  await row(admin, "for the project shop").waitFor();
  await assertSoundButForRefusals(admin);
  await button(admin, "Remove the git credential forge of the project shop").click();
  await finishDialog(admin, "Remove");
  assert.deepEqual(
    (await secrets()).filter(({ git }) => git).map(({ owner }) => owner),
    ["ann"],
  );
});

test("an admin makes a team, and an edit keeps what it did not touch", async () => {
  await server.api("/v1/policies", { id: "careful", otherwise: "ask" });
  await link(admin, "Teams").click();
  await link(admin, "New team").click();
  await input(admin, "Name").fill("web");
  await admin.getByRole("textbox", { name: "Groups" }).fill(" engineers\nSite Reliability, EU\n");
  const budget = group(admin, "The team's budget");
  await input(budget, "US dollars").fill("12.5");
  await choice(budget, "Time zone").fill("Europe/Berln");
  await input(group(admin, "Each member's budget"), "Tokens").fill("1000000");
  await choice(group(admin, "Each member's budget"), "Per").selectOption("day");
  await button(admin, "Create").click();
  await alert(admin, "Did you mean 'Europe/Berlin'?");
  await admin.reload();
  await choice(budget, "Time zone").fill("Europe/Berlin");
  await assertSoundButForRefusals(admin);
  await button(admin, "Create").click();
  await admin.getByText("$0.00 of $12.50 this month").waitFor();

  await link(admin, "Edit").click();
  await choice(admin, "Policy").selectOption("careful");
  await input(admin, "mock").check();
  await input(admin, "player").check();
  await assertSoundButForRefusals(admin);
  await button(admin, "Save").click();
  await admin.getByText("the policy careful").waitFor();
  const { spending, callersDefault, ...team } = await server.api("/v1/teams/web");
  assert.deepEqual(team, {
    id: "web",
    members: ["group:engineers", "group:Site Reliability, EU"],
    budget: { costUsd: 12.5, per: "month", timezone: "Europe/Berlin" },
    memberBudget: { tokens: 1_000_000, per: "day" },
    require: { policy: "careful", agents: ["mock", "player"] },
  });
});

test("a member picks a team, and is offered nothing that would loosen what is required", async () => {
  await server.api("/v1/teams", { id: "lab", members: ["ann"] });
  await go(ann, "/new?agent=player");
  await ann.getByText("The team web requires the policy careful").waitFor();
  assert.deepEqual(await offers(ann, "Team"), ["lab", "web"]);
  assert.deepEqual((await offers(ann, "Agent")).sort(), ["mock", "player"]);
  assert.deepEqual(await offers(ann, "Approvals"), [
    "Required: careful",
    "Also the policy read-only",
    "Also the policy edits",
    "Deny everything",
  ]);
  const play = machine.write(
    "ask.json",
    JSON.stringify([
      {
        ask: { toolCallId: "t", kind: "execute", rawInput: { command: "ls" } },
        options: [{ optionId: "ever", kind: "allow_always", name: "Never ask again" }],
      },
    ]),
  );
  await startSession(ann, "/new?agent=player", play);
  await go(admin, new URL(ann.url()).pathname);
  await button(admin, "Never ask again").waitFor();
  await ann.getByText("Left to you by policy:careful").waitFor();
  assert.equal(await button(ann, "Never ask again").count(), 0);
  await button(ann, "Allow").press("Enter");
  await ann.getByText("Allowed by ann").waitFor();

  await go(ann, "/new?agent=mock");
  await choice(ann, "Team").selectOption("web");
  await ann.getByRole("meter", { name: "Your budget" }).waitFor();
  await assertSoundButForRefusals(ann);
  await startSession(ann, "/new?agent=mock", "hello");
  await ann.getByText("team: web").waitFor();
  await ann.locator(".turn-end").waitFor();
});

test("an admin's budget and a team's bind a member, who is told so in the page's words", async () => {
  const { id } = await sessionOn(ann);
  await go(admin, `/sessions/${id}`);
  await admin.getByText("team: web").waitFor();
  await choose(admin, "Budget");
  await input(admin, "Tokens").fill("500000");
  await finishDialog(admin, "Save");
  await ann.getByText("admin's budget: 500K tokens").waitFor();
  await choose(ann, "Budget");
  await input(ann, "Tokens").fill("");
  await button(ann, "Save").press("Enter");
  await alert(ann, "Only an admin can raise or remove that limit.");
  await assertSoundButForRefusals(ann);
  await button(ann, "Cancel").click();

  await go(admin, "/settings/teams/web?edit");
  await input(group(admin, "Each member's budget"), "Tokens").fill("1");
  await button(admin, "Save").click();
  await admin.getByRole("meter", { name: "ann" }).waitFor();
  await assertSoundButForRefusals(admin);
  await input(ann, "Prompt").fill("more");
  await ann.keyboard.press("Enter");
  await alert(ann, "of their daily budget in team 'web'");
  await assertSoundButForRefusals(ann);
  await link(ann, "See the teams").click();
  await ann.getByText("used up until").waitFor();
  await assertSoundButForRefusals(ann);
  await go(bob, "/new");
  await bob.getByText("0 of 1 tokens today · resets").waitFor();
  assert.equal(await choice(bob, "Team").count(), 0);
  await assertSoundButForRefusals(bob);

  await link(admin, "Usage").last().click();
  await admin.getByRole("row", { name: /^web ann / }).waitFor();
  await go(admin, "/settings/teams/lab");
  await button(admin, "Remove the team lab").click();
  await finishDialog(admin, "Remove");
  await link(admin, "web").waitFor();
  assert.equal(await row(admin, "").count(), 1);
});

/** Runs `drover login` on a machine of its own, until it has printed its link. */
async function login(t, ...flags) {
  const child = spawn(join(ROOT, "drover"), ["login", server.url, ...flags], {
    env: { ...machine.env, HOME: join(machine.home, "laptop"), DROVER_TOKEN: undefined },
  });
  t.after(() => child.kill());
  const closed = once(child, "close");
  let printed = "";
  child.stderr.on("data", (chunk) => {
    printed += chunk;
  });
  return {
    address: await until(() => printed.match(/(\S+#\/authorize\S+)\n/)?.[1]),
    type: (text) => child.stdin.end(`${text}\n`),
    outcome: () => closed.then(() => printed),
  };
}

test("drover login goes through single sign-on, asks, and returns only to a loopback port", async (t) => {
  const [first, cancelled, pasted] = await Promise.all([
    login(t),
    login(t),
    login(t, "--no-browser"),
  ]);
  const page = await signIn("bob", first.address, PHONE);
  await page.getByText("asks to act as bob (member)").waitFor();
  await assertSoundButForRefusals(page);
  await button(page, "Authorize").tap();
  assert.match(await first.outcome(), /Signed in to \S+ as bob/);
  await page.getByText("You can close this tab.").waitFor();

  await page.goto(cancelled.address);
  await button(page, "Cancel").tap();
  assert.match(await cancelled.outcome(), /cancelled in the browser/);
  await page.waitForURL(/\/callback\?/);

  await page.goto(pasted.address);
  await button(page, "Authorize").press("Enter");
  pasted.type(await page.locator(".copyable").textContent());
  // The browser asks for an icon of the commands, which have ended.
  page.faults = page.faults.filter((fault) => !fault.includes("ERR_CONNECTION_REFUSED"));
  await assertSoundButForRefusals(page);
  assert.match(await pasted.outcome(), /Signed in to \S+ as bob/);

  for (const port of ["80@example.com", "65536", ""]) {
    await go(page, first.address);
    await button(page, "Authorize").waitFor();
    await go(page, first.address.replace(/port=\d+/, `port=${port}`));
    await alert(page, "incomplete or damaged");
    assert.equal(await page.getByRole("button").count(), 0);
  }
});

test("a leaver is removed after a warning, and the audit trail has what they did", async () => {
  await link(admin, "Users").click();
  await row(admin, "Ann Åberg").getByText("teams: web").waitFor();
  await assertSoundButForRefusals(admin);
  await button(admin, "Remove the user ann").click();
  await admin.getByText(/Revokes 1 token.*Deletes 2 credentials.*Stops 3 open sessions/).waitFor();
  await assertSoundButForRefusals(admin);
  await finishDialog(admin, "Remove");
  await admin
    .getByText("ann is removed: 1 token revoked, 2 credentials deleted, 3 sessions stopped.")
    .waitFor();
  await ann.getByText("Your sign-in has ended").waitFor();

  await link(row(admin, "removed"), "Audit").click();
  await row(admin, "updateProfile").first().waitFor();
  assert.deepEqual(
    new Set(await admin.locator(".setting .name").allTextContents()),
    new Set(["ann"]),
  );
  await assertSoundButForRefusals(admin);
  await input(admin, "From").fill("2999-01-01T00:00");
  await admin.getByRole("heading", { name: "No entry matches" }).waitFor();
  await admin.reload();
  assert.equal(await input(admin, "From").inputValue(), "2999-01-01T00:00");

  await Promise.all(
    Array.from({ length: 50 }, (_, index) => server.api("/v1/tokens", { name: `robot-${index}` })),
  );
  await until(async () =>
    (await server.api("/v1/audit?limit=50")).entries.at(-1).details.name?.startsWith("robot"),
  );
  await go(admin, "/settings/audit");
  await admin.setViewportSize(PHONE.viewport);
  await link(admin, "Older").click();
  await row(admin, "removeUser").waitFor();
  assert.equal(await row(admin, "robot").count(), 0);
  await assertSoundButForRefusals(admin);
});
