// Automations and pull requests, against a real Gitea. The agents are shell scripts.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { after, afterEach, before, test } from "node:test";
import { startGitea } from "./gitea.mjs";
import { assertSound, chromium, Machine, newPage, open, PHONE, until } from "./rig.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const oneshot = (script) =>
  `{protocol: oneshot, command: [sh, -c, ${JSON.stringify(`cat >/dev/null; ${script}`)}]}`;
const machine = new Machine(`
pullRequests: {pollInterval: 1s}
agents:
  fixer: ${oneshot("echo fixed >>fixes; echo Done")}
  broken: ${oneshot("exit 1")}
  slow: ${oneshot("sleep 600")}
`);
let browser;
let server;
let gitea;
let page;

before(async () => {
  [browser, server, gitea] = await Promise.all([
    chromium(),
    machine.start("serve"),
    startGitea(machine),
  ]);
  page = await open(browser, server, "/automations", {
    timezoneId: "Europe/Berlin",
    permissions: ["clipboard-read", "clipboard-write"],
  });
});

afterEach(() => page.setViewportSize({ width: 1280, height: 800 }));
after(async () => {
  await gitea?.close();
  await Promise.all([browser.close(), machine.close()]);
});

const input = (name) => page.getByLabel(name, { exact: true }).and(page.locator("input, textarea"));
const choose = (name, value) => page.getByRole("combobox", { name }).selectOption(value);
const button = (name, within = page) => within.getByRole("button", { name, exact: true });
const link = (name, within = page) => within.getByRole("link", { name, exact: true });
const dialog = () => page.getByRole("dialog");
const runs = () => page.getByRole("list", { name: "Runs" }).getByRole("listitem");
const runsAre = (...statuses) =>
  until(async () => `${await runs().locator(".badge").allTextContents()}` === `${statuses}`);
const stored = (id) => server.api(`/v1/automations/${id}`);

/** Goes to a view as a link would, which is quicker than loading the page. */
const go = (view) =>
  page.evaluate(
    (to) => import("/assets/core/router.js").then(({ navigate }) => navigate(to)),
    view,
  );

async function submit(verb) {
  await button(verb, dialog()).press("Enter");
  await dialog().waitFor({ state: "detached" });
}

async function save(verb, id) {
  await button(verb).click();
  await page.getByRole("heading", { name: id, exact: true }).waitFor();
}

async function copied(what) {
  await button(`Copy ${what}`).click();
  return page.evaluate("navigator.clipboard.readText()");
}

/** Waits until the input is marked as wrong, and described by that error. */
const assertErrorAt = (name, error) =>
  until(async () =>
    error.test(
      await input(name).evaluate((control) =>
        control.ariaInvalid
          ? document.getElementById(control.getAttribute("aria-describedby")).textContent
          : "",
      ),
    ),
  );

/** At a phone's width. The browser logs each refusal as an error. */
async function assertSoundOnAPhone(on = page) {
  on.faults = on.faults.filter((fault) => !/Failed to load resource/.test(fault));
  const size = on.viewportSize();
  await on.setViewportSize(PHONE.viewport);
  await assertSound(on);
  await on.setViewportSize(size);
}

test("a schedule shows its firings as it is typed, and is made, run, paused and removed", async () => {
  await page.getByRole("heading", { name: "No automations yet" }).waitFor();
  await server.api("/v1/automations", {
    id: "taken",
    schedule: { cron: "0 0 1 1 *" },
    task: { agent: "broken", payload: "Fail" },
  });
  await link("New automation").click();
  await input("Name").fill("taken");
  await input("Cron").fill("61 2 * * *");
  await assertErrorAt("Cron", /61/);
  await input("Cron").fill("30 2 1 7 *");
  await input("Time zone").fill("Mars/Olympus");
  await assertErrorAt("Time zone", /Mars/);
  await input("Time zone").fill("Asia/Tokyo");
  const firings = page.getByRole("list", { name: "Next firings" }).getByRole("listitem");
  await firings.nth(4).waitFor();
  assert.match(await firings.first().textContent(), /Jul 1.*02:30 \(your time: .*Jun 30.*19:30\)/);
  await input("Prompt").fill("Report on {{ event.date + }}");
  await choose("Agent", "fixer");
  await page.reload();
  await button("Create").click();
  await assertErrorAt("Name", /already an automation named taken/);
  assert.equal((await stored("taken")).task.agent, "broken");
  await input("Name").fill("nightly");
  await button("Create").click();
  await assertErrorAt("Prompt", /event\.date/);
  await assertSoundOnAPhone();
  await input("Prompt").fill("Report on {{ event.date }}");
  await save("Create", "nightly");
  const { schedule, task } = await stored("nightly");
  assert.deepEqual(schedule, { cron: "30 2 1 7 *", timezone: "Asia/Tokyo" });
  assert.deepEqual(task, { agent: "fixer", payload: "Report on {{ event.date }}" });

  await button("Run now").click();
  await submit("Run");
  await runsAre("succeeded");
  await link("session", runs()).click();
  await link("its automation").click();
  await button("Pause").click();
  await page.getByText("It does not fire while it is paused.").waitFor();
  await assertSoundOnAPhone();
  await button("Resume").click();
  await firings.nth(4).waitFor();
  await button("Remove the automation nightly").click();
  await submit("Remove");
  await link("taken").waitFor();
  await go("/automations/nightly");
  await page.getByRole("heading", { name: "This automation is not available" }).waitFor();
});

test("editing keeps what the form does not show, and what someone else has changed", async () => {
  const task = {
    payload: { text: "Tidy up", ticket: 7 },
    attachPayload: true,
    labels: { app: "shop" },
    workspace: { ref: "main", submodules: true },
    verify: { command: "true", protect: ["a b/**"] },
  };
  const batch = { task, repos: [gitea.repo], agents: ["fixer"], publish: { branch: "tidy" } };
  const definition = { id: "many", schedule: { cron: "0 0 1 1 *" }, batch, paused: true };
  await server.api("/v1/automations", definition);
  await page.goto(`${server.url}/automations/many?edit`);
  await input("Prompt").fill("Tidy more");
  await server.api("/v1/automations", { ...definition, batch: { ...batch, title: "Theirs" } });
  const others = await input("Other fields of the task").inputValue();
  await input("Other fields of the task").fill(`${others},`);
  await button("Save").click();
  await assertErrorAt("Other fields of the task", /not JSON/);
  await input("Other fields of the task").fill(others.replace("shop", "till"));
  await save("Save", "many");
  const now = await stored("many");
  assert.deepEqual(now.batch, {
    ...batch,
    title: "Theirs",
    task: { ...task, payload: { text: "Tidy more", ticket: 7 }, labels: { app: "till" } },
  });
  assert.equal(now.paused, true);
});

test("a trigger's runs are paged, filtered and cancelled, and its secret is renewed", async () => {
  await go("/automations?new");
  await input("Name").fill("alerts");
  await choose("Fired by", "generic");
  await input("Filter").fill("event.severity ==");
  await input("Prompt").fill("Look into {{ event.summary }}");
  await choose("Agent", "slow");
  await button("Create").click();
  await assertErrorAt("Filter", /./);
  await input("Filter").fill('event.severity == "page"');
  await input("Sample delivery").fill('{"severity": "low"}');
  await button("Try").click();
  await page.getByText("does not fire").waitFor();
  await save("Create", "alerts");
  const url = await copied("the URL");
  assert.equal(url, `${server.url}/v1/hooks/alerts`);
  const deliver = async (secret, severity) => {
    const body = JSON.stringify({ severity, summary: MARKUP });
    const headers = { Authorization: `Bearer ${secret}` };
    return (await fetch(url, { method: "POST", headers, body })).status;
  };
  const first = await copied("the secret");
  assert.ok(!(await page.evaluate("JSON.stringify(localStorage)")).includes(first));
  await assertSoundOnAPhone();
  await button("Done").click();
  await button("Renew the secret of alerts").click();
  await submit("Renew the secret");
  const second = await copied("the secret");
  assert.equal(await deliver(first, "page"), 401);
  for (const severity of ["page", "page", ...Array(25).fill("low")])
    assert.equal(await deliver(second, severity), 202);

  await page.getByText("1–25 of 27").waitFor();
  await link("Next").click();
  await runsAre("queued", "running");
  await page.reload();
  for (const at of [0, 1]) {
    await runs().nth(at).getByRole("button", { name: "Cancel the run" }).click();
    await submit("Cancel the run");
  }
  await runsAre("cancelled", "cancelled");
  await choose("Which runs", "filtered");
  await runsAre(...Array(25).fill("filtered"));
  assert.equal(await button("Copy the secret").count(), 0);
});

test("three failures pause it, the webhook's delivery names it, and a viewer gets no buttons", async () => {
  await server.api("/v1/webhooks", {
    id: "ops",
    url: gitea.url,
    events: ["automation.paused"],
    paused: true,
  });
  const { token } = await server.api("/v1/tokens", { name: "ann", role: "member" });
  await fetch(`${server.url}/v1/automations`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify({
      id: "flaky",
      description: MARKUP,
      trigger: { kind: "generic" },
      task: { agent: "broken", payload: "Fail" },
    }),
  });
  for (const _ of [1, 2, 3]) await server.api("/v1/automations/flaky/run", {});
  await until(async () => (await server.api("/v1/webhooks/ops")).pending === 1);
  await go("/automations");
  const row = page.getByRole("listitem").filter({ hasText: "flaky" });
  await row.getByText("paused by Drover").waitFor();
  for (const fact of [MARKUP, "by ann", "last run: failed"]) await row.getByText(fact).waitFor();
  await assertSoundOnAPhone();
  await go("/settings/webhooks/ops");
  await link("The automation flaky").click();
  await runsAre("failed", "failed", "failed");

  const viewer = await server.api("/v1/tokens", { name: "ann", role: "viewer" });
  const theirs = await newPage(browser);
  await theirs.addInitScript((value) => localStorage.setItem("drover.token", value), viewer.token);
  await theirs.goto(`${server.url}/automations/flaky`);
  await theirs.getByRole("list", { name: "Runs" }).waitFor();
  assert.deepEqual(await theirs.locator("main :is(button, .button)").allTextContents(), [
    "Copy the URL",
  ]);
  await theirs.goto(`${server.url}/automations/flaky?edit`);
  await theirs.getByRole("heading", { name: "A viewer cannot change automations" }).waitFor();
  await theirs.context().close();
});

test("a session opens a pull request, gets its feedback, and stops following it", async () => {
  await go("/settings/git");
  await button("New git credential").click();
  await input("Name").fill("forge");
  await input("For repositories under").fill(gitea.url);
  await choose("Forge", "gitea");
  await input("Token or password").fill(gitea.token);
  await submit("Store");
  await page.getByRole("listitem").getByText("Gitea").waitFor();

  const { id } = await server.api("/v1/sessions", {
    agent: "fixer",
    prompt: "Fix it",
    workspace: { kind: "clone", url: gitea.repo },
  });
  await go(`/sessions/${id}`);
  await link("Race from here").waitFor();
  await button("More").click();
  await button("Publish").click();
  await input("Open a pull request").check();
  await input("Pull request's title").fill("A fix");
  await page.getByLabel("Follow it").check();
  await assertSoundOnAPhone();
  await submit("Commit and open the pull request");
  const shown = page.getByRole("region", { name: "Pull requests" });
  await shown.getByText("0 of 10 rounds").waitFor();
  const [pull] = await gitea.api("/pulls");
  assert.equal(pull.title, "A fix");
  assert.equal(await link("Pull request #1").getAttribute("href"), pull.html_url);

  await gitea.api("/issues/1/comments", { body: `Please drop ${MARKUP}` });
  await shown.getByText("1 of 10 rounds").waitFor();
  await page.getByText("Feedback", { exact: true }).click();
  await page.locator(".printed").getByText("onerror=alert(1)").waitFor();
  assert.deepEqual(await page.locator(".prompt").allTextContents(), ["Fix it"]);
  await assertSoundOnAPhone();
  await button("Stop following pull request #1").click();
  await submit("Stop following");
  await shown.getByRole("button").waitFor({ state: "detached" });
  const { pullRequests } = await server.api(`/v1/sessions/${id}/pull-requests`);
  assert.equal(pullRequests[0].followed, false);
  await shown.getByText(pullRequests[0].endReason).waitFor();
});

test("a GitHub App's key is stored, and its fields come back for a change", async () => {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  await go("/account");
  await button("New git credential").click();
  await dialog().getByLabel("Name", { exact: true }).fill("app");
  await input("For repositories under").fill(`${gitea.url}/git/acme`);
  await choose("Forge", "app");
  await page.getByText("not in the usual place").click();
  await input("Its home page").fill(`${gitea.url}/git`);
  await input("App ID or client ID").fill("12");
  await input("Private key").fill(privateKey.export({ type: "pkcs1", format: "pem" }));
  await input("Installation").fill("34");
  assert.doesNotMatch(await page.evaluate("JSON.stringify(localStorage)"), /PRIVATE KEY/);
  await assertSoundOnAPhone();
  await submit("Store");
  await page.getByText("as the GitHub App 12").waitFor();
  await button("Change the git credential app").click();
  assert.equal(await input("Installation").inputValue(), "34");
  assert.equal(await input("Its home page").inputValue(), `${gitea.url}/git`);
  await button("Cancel", dialog()).click();
});

test("a batch opens a draft pull request, and links it", async () => {
  await go("/batches/new");
  await input("Prompt").fill("Fix them");
  await input("Repositories").fill(gitea.repo);
  await input("fixer").check();
  await input("Branch").fill("all");
  await input("Open a pull request for each").check();
  await input("As a draft").check();
  await button("Start").click();
  const address = await link("pull request #2").getAttribute("href");
  const pull = await gitea.api("/pulls/2");
  assert.deepEqual([pull.html_url, pull.head.ref, pull.draft], [address, "all", true]);
  await assertSoundOnAPhone();
});

test("an issue becomes a pull request, and its task stays open for a prompt", async () => {
  await go("/automations?new");
  await input("Name").fill("fix");
  await choose("Fired by", "gitea");
  await input("Filter").fill('forge.type == "issue.opened"');
  await input("Prompt").fill("Fix this: {{ forge.title }}");
  await choose("Agent", "fixer");
  await choose("Workspace", "clone");
  await input("Repository URL").fill(gitea.repo);
  for (const tick of ["Publish what", "Open a pull request", "Follow it", "Reply with"])
    await page.getByLabel(tick).check();
  await save("Create", "fix");
  const config = { url: await copied("the URL"), secret: await copied("the secret") };
  await gitea.api("/hooks", {
    type: "gitea",
    active: true,
    events: ["issues"],
    config: { ...config, content_type: "json" },
  });
  const issue = await gitea.api("/issues", { title: MARKUP });

  await page.getByText("Try it").click();
  const sample = { action: "opened", issue, repository: await gitea.api(""), sender: issue.user };
  await input("Sample delivery").fill(
    JSON.stringify({ ...sample, issue: { ...issue, number: 99 } }),
  );
  await button("Try").click();
  await page.getByText("fires", { exact: true }).waitFor();
  assert.match(await page.getByLabel("The prompt").textContent(), /Fix this:.*onerror=alert/s);
  assert.equal(JSON.parse(await page.getByLabel("The variable forge").textContent()).title, MARKUP);
  // Drover's own reply is a delivery too.
  await runsAre("filtered", "succeeded");
  assert.equal(await link("issue.opened acme/shop#3").getAttribute("href"), issue.html_url);
  assert.equal(await link("pull request #4").getAttribute("href"), `${gitea.repo}/pulls/4`);
  await assertSoundOnAPhone();

  await link("session", runs()).click();
  await page.getByRole("region", { name: "The task's outcome" }).getByText("succeeded").waitFor();
  await link("Pull request #4").waitFor();
  await input("Prompt").fill("Once more");
  await input("Prompt").press("Enter");
  await until(async () => (await link("Race from here").count()) === 2);
  await assertSoundOnAPhone();
});
