// Two gateways and two workers, as separate processes that get killed.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { assertSound, chromium, closePages, Machine, open, until } from "./rig.mjs";

const machine = new Machine(`
kafka: {partitions: 2}
blobs: {directory: blobs}
agents:
  player: {protocol: acp, command: [node, ${JSON.stringify(join(import.meta.dirname, "player.mjs"))}]}
`);
let browser;
let worker;
let one;
let two;

before(async () => {
  machine.env.DROVER_KAFKA = (await machine.start("broker")).url;
  [browser, worker, one, two] = await Promise.all([
    chromium(),
    machine.start("worker", "--id=w1"),
    machine.start("gateway", "--data=one"),
    machine.start("gateway", "--data=two"),
    machine.start("discovery"),
  ]);
  for (const gateway of [one, two])
    await until(async () => (await gateway.api("/v1/workers")).workers.length === 1);
});

afterEach(() => closePages(browser));
after(() => Promise.all([browser.close(), machine.close()]));

const start = async (fields) => `/sessions/${(await two.api("/v1/sessions", fields)).id}`;

test("two tabs on two gateways see the same session, and either can answer", async () => {
  const view = await start({ agent: "demo" });
  const tabs = await Promise.all([one, two].map((gateway) => open(browser, gateway, view)));
  await tabs[0].getByLabel("Prompt").fill("from the first");
  await tabs[0].keyboard.press("Enter");
  await tabs[0].getByRole("button", { name: "Allow", exact: true }).waitFor();
  await tabs[1].getByRole("button", { name: "Allow", exact: true }).click();
  const seen = [];
  for (const tab of tabs) {
    await tab.locator(".turn-end").waitFor();
    await tab.getByRole("article", { name: "Approval" }).waitFor({ state: "detached" });
    seen.push(await tab.locator(".entry").allTextContents());
    await assertSound(tab);
  }
  assert.deepEqual(seen[0], seen[1]);
  assert.equal(seen[0][0], "from the first");
});

test("a gateway is killed in mid-stream, and the page goes on with no gap and no repeat", async () => {
  // The message stays unfinished, as its whole text would cover up a fault in its pieces.
  const wait = (file) => ({ run: `until [ -e ${machine.home}/${file} ]; do sleep 0.05; done` });
  const play = machine.write(
    "count.json",
    JSON.stringify([
      { count: [1, 400], everyMillis: 10 },
      wait("back"),
      { count: [401, 500], everyMillis: 5 },
      wait("end"),
    ]),
  );
  const page = await open(browser, one, await start({ agent: "player" }));
  await page.getByLabel("Prompt").fill(play);
  await page.keyboard.press("Enter");
  const message = page.locator(".markdown");
  await message.getByText(" 30 ").waitFor();
  await one.end("SIGKILL");
  await page.getByText("Offline").waitFor();
  assert.ok(!(await message.textContent()).includes(" 400"));

  one = await machine.start("gateway", "--data=one", `--port=${new URL(one.url).port}`);
  machine.write("back", "");
  const numbers = Array.from({ length: 500 }, (_, index) => index + 1).join(" ");
  await message.getByText(" 500").waitFor();
  assert.equal((await message.textContent()).trim(), numbers);
  assert.equal(await page.getByText("Offline").count(), 0);
  await page.reload();
  assert.equal((await message.textContent()).trim(), numbers);
  machine.write("end", "");
  await page.locator(".turn-end").waitFor();
  page.faults = page.faults.filter((fault) => !/^WebSocket connection to .* failed/.test(fault));
  await assertSound(page);
});

test("a failover is plain to see in the trace, and the fleet's new worker can be drained", async () => {
  const view = await start({ agent: "demo", prompt: "cut short" });
  const page = await open(browser, two, `${view}/trace`);
  await page.locator(".bar[data-lane=wait]").waitFor();
  await two.api(`/v1${view}/prompts`, { text: "next" });
  await worker.end("SIGKILL");
  await machine.start("worker", "--id=w2", "--data=other");
  await page.getByText("Worker w1 was lost, in epoch 1").waitFor();
  await page.getByText(/on w2, .* after it was last heard/).waitFor();
  await page.locator(".bar[data-lane=turn][data-outcome=lost]").waitFor();

  // The prompt has ended, so the log turns this down.
  const lost = (await two.api(`/v1${view}/events`)).events[0].data.prompt.id;
  await assert.rejects(two.api(`/v1${view}/prompts/${lost}`, undefined, "DELETE"), /not_queued/);
  await page.getByLabel("Show rejected").check();
  await page.locator(".record", { hasText: "not_queued" }).getByText("control.requested").click();
  await page.getByText('"cancel"').waitFor();
  const assigned = page.locator(".record", { hasText: "session.assigned" }).first();
  await assigned.locator("summary").click();
  const { seq } = JSON.parse(await assigned.locator("pre").textContent());
  assert.match(await assigned.locator(".offset").textContent(), new RegExp(`^[01]:${seq}$`));
  await assertSound(page);

  await page.getByRole("link", { name: "Fleet" }).click();
  await page.getByText("1 running, 0 idle, 0 pending").waitFor();
  await page.getByText("sealed in the blob store").waitFor();
  await page.getByRole("article", { name: "Worker w1" }).getByText("last heard").waitFor();
  const card = page.getByRole("article", { name: "Worker w2" });
  await card.getByRole("button", { name: "Drain" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Drain anyway" }).click();
  await card.getByText("draining").waitFor();
  await assertSound(page);
});
