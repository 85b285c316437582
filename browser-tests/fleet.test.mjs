// One confined `serve`, which is killed and started again, and whose only worker is drained.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { assertSound, chromium, closePages, Machine, open, until } from "./rig.mjs";

const machine = new Machine(`
kafka: {partitions: 1}
agents: {shell: {protocol: oneshot, command: [sh]}}
`);
machine.env.DROVER_CONFINE = "true";
let browser;
let server;

before(async () => {
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
});

afterEach(() => closePages(browser));
after(() => Promise.all([browser.close(), machine.close()]));

const start = async (fields) => (await server.api("/v1/sessions", fields)).id;
const reaches = (id, state) =>
  until(async () => (await server.api(`/v1/sessions/${id}`)).state === state);
const row = (notice, name) => notice.locator(`dt:text-is("${name}") + dd`);

test("after serve is killed, the trace dates the outage from before the restart, and open views recover", async () => {
  const id = await start({ agent: "demo", prompt: "cut short" });
  await reaches(id, "waiting");
  await server.api(`/v1/sessions/${id}/prompts`, { text: "carry on" });
  const trace = await open(browser, server, `/sessions/${id}/trace`);
  const fleet = await open(browser, server, "/fleet");
  await trace.locator(".bar[data-lane=turn]", { hasText: "cut short" }).waitFor();
  await fleet.getByText("1 running, 0 idle, 0 pending").waitFor();

  await server.end("SIGKILL");
  const killed = Date.now();
  await fleet.getByText("Offline").waitFor();
  server = await machine.start("serve", `--port=${new URL(server.url).port}`);

  const notice = trace.getByRole("region", { name: "Outage in epoch 1" });
  await row(notice, "Working again")
    .getByText(/on local, .* after it was last heard/)
    .waitFor();
  const [heard, noticed, working] = await notice
    .locator("time")
    .evaluateAll((times) => times.map((time) => Date.parse(time.dateTime)));
  assert.ok(
    heard <= killed && killed < noticed && noticed <= working,
    `${[heard, killed, noticed, working]}`,
  );
  assert.equal(await row(notice, "Lost turn").textContent(), "cut short");
  await trace.locator(".bar[data-outcome=lost]", { hasText: "cut short" }).waitFor();
  await trace.locator(".record", { hasText: /turn\.started.*carry on/ }).waitFor();
  const { spans } = await server.api(`/v1/sessions/${id}/trace`);
  assert.equal(Date.parse(spans.find(({ outcome }) => outcome === "lost").end), heard);

  const printed = machine.sh(`$DROVER trace ${id}`);
  assert.match(printed, /turn\.completed +"cut short"/);
  assert.equal(Date.parse(printed.match(/Last heard +(\S+)/)[1]), heard);
  assert.equal(Date.parse(printed.match(/Working again +(\S+),/)[1]), working);
  assert.match(
    machine.sh(`$DROVER turns ${id}`),
    /lost +demo +admin +cut short\n.* running +demo +admin +carry on\n/,
  );

  await server.api(`/v1/sessions/${id}/stop`, {});
  await fleet.getByText("0 running, 0 idle, 0 pending").waitFor();
  for (const page of [trace, fleet]) {
    page.faults = page.faults.filter(
      (fault) => !/WebSocket connection|Failed to load resource/.test(fault),
    );
    await assertSound(page);
    await page.close();
  }
});

test("the only worker's drain is warned of and can be undone, and idle sessions are not running", async () => {
  const id = await start({ agent: "echo", prompt: "hello" });
  await reaches(id, "idle");
  const page = await open(browser, server, "/fleet");
  const card = page.getByRole("article", { name: "Worker local" });
  await page.getByText("0 running, 1 idle, 0 pending").waitFor();
  await card.getByText("0 running, 1 idle").waitFor();

  await card.getByRole("button", { name: "Drain" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("local is the last worker").waitFor();
  assert.doesNotMatch(await dialog.textContent(), /move/);
  await assertSound(page);
  await dialog.getByRole("button", { name: "Drain anyway" }).click();
  await page.getByText("No worker takes sessions").waitFor();
  await reaches(id, "pending");

  await card.getByRole("button", { name: "Undo drain" }).click();
  await card.getByText("live", { exact: true }).waitFor();
  await server.api(`/v1/sessions/${id}/prompts`, { text: "back again" });
  await until(async () =>
    (await server.api(`/v1/sessions/${id}/events`)).events.some(
      ({ type, data }) => type === "output" && data.lines.includes("back again"),
    ),
  );
  await assertSound(page);
});

test("a worker says what its agents can reach, and a person refuses a host", async () => {
  const page = await open(browser, server, "/fleet");
  const card = page.getByRole("article", { name: "Worker local" });
  await card.getByText("What its agents can reach: bubblewrap, listed hosts only").click();
  assert.match(await row(card, "Network").textContent(), /pypi\.org.* A person is asked/);
  await assertSound(page);

  const id = await start({
    agent: "shell",
    prompt: "curl -so /dev/null http://docs.example.invalid/",
  });
  await page.goto(`${server.url}/sessions/${id}`);
  const approval = page.getByRole("article", { name: "Approval" });
  await approval.locator("pre", { hasText: "Connect to docs.example.invalid:80" }).waitFor();
  await approval.getByRole("button", { name: "Always allow in this session" }).waitFor();
  await assertSound(page);
  await approval.getByRole("button", { name: "Deny" }).click();
  const refusal = page.locator(".notice", { hasText: "Drover refused docs.example.invalid:80" });
  await refusal.waitFor();
  await page.reload();
  await refusal.waitFor();
  await page.getByText("Denied by admin (Connect to docs.example.invalid:80)").waitFor();
  await assertSound(page);
});
