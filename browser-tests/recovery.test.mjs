// Limits, several agents in one session, and what an approval shows. The demo agent plays each.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { assertSound, chromium, closePages, Machine, newPage, open, PHONE } from "./rig.mjs";

const machine = new Machine(`
agents:
  second: {type: demo}
  spare: {protocol: oneshot, command: [sh, -c, "cat >/dev/null; echo The spare has finished."]}
`);
let browser;
let server;

before(async () => {
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
});

afterEach(() => closePages(browser));
after(() => Promise.all([browser.close(), machine.close()]));

const start = async (prompt, fields) =>
  `/sessions/${(await server.api("/v1/sessions", { agent: "demo", prompt, ...fields })).id}`;
const button = (page, name) => page.getByRole("button", { name, exact: true });

async function send(page, text) {
  await page.getByLabel("Prompt", { exact: true }).fill(text);
  await page.getByRole("button", { name: /^(Send|Queue)$/ }).click();
  await page.waitForFunction(() => document.querySelector("textarea").value === "");
}

async function asViewer(view) {
  const { token } = await server.api("/v1/tokens", { name: "vic", role: "viewer" });
  await server.api(`/v1${view}/shares`, { user: "vic", access: "view" });
  const page = await newPage(browser, PHONE);
  await page.goto(server.url + view);
  await page.getByLabel("Link or token").fill(token);
  await page.keyboard.press("Enter");
  return page;
}

test("a wait for a limit is shown, hurried and called off, and a fallback takes over", async () => {
  const page = await open(browser, server, "/new?agent=demo");
  await page.getByLabel("Wait for limits").fill("1h");
  await page.getByLabel("After a failure").selectOption("park");
  await page.getByLabel("Prompt", { exact: true }).fill("show limit 900");
  await assertSound(page);
  await button(page, "Start").click();
  await page.getByText(/Plan used up, resets at/).waitFor();
  await page.reload();
  await page.getByText(/Drover waits until/).waitFor();
  await page.getByText(/has used up its plan.*Next try/).waitFor();
  await assertSound(page);

  const viewer = await asViewer(new URL(page.url()).pathname);
  await viewer.getByText(/Next try/).waitFor();
  assert.equal(await button(viewer, "Try now").count(), 0);
  await assertSound(viewer);

  await button(page, "Try now").click();
  await page.getByText("The wait was ended by admin").waitFor();
  await page
    .getByText(/Drover waits until/)
    .nth(1)
    .waitFor();
  await button(page, "Call it off").click();
  await page.getByText("The follow-up was called off").waitFor();
  await page.getByText(/Parked: A turn failed/).waitFor();
  assert.equal(await page.locator(".prompt").count(), 1);

  await button(page, "More").click();
  await button(page, "Limits and failures").click();
  await page.getByLabel("Wait for limits").fill("");
  await page.getByLabel("Then fall back to").fill("nobody");
  await button(page, "Save").click();
  await page
    .getByRole("alert")
    .getByText(/no agent 'nobody'/)
    .waitFor();
  page.faults = page.faults.filter((fault) => !/status of 4\d\d/.test(fault));
  await assertSound(page);
  await page.getByLabel("Then fall back to").fill("spare");
  await button(page, "Save").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.getByLabel("Prompt", { exact: true }).fill("show limit 900");
  await button(page, "Resume with this note").click();
  await page.getByText("Drover falls back to spare").waitFor();
  await page.getByText("The spare has finished.").waitFor();
  await assertSound(page);
});

test("on a phone, a prompt goes to another agent, and the gauges and events show", async () => {
  const page = await open(browser, server, await start("show mcp"), PHONE);
  await page.getByText(/MCP server “tracker” failed/).waitFor();
  await page.getByLabel("Who answers").selectOption("second");
  await page.reload();
  await send(page, "show compaction");
  await page.getByText("second takes this turn").waitFor();
  await page.getByText(/compacted its context, which was full, from 180K to 12K/).waitFor();
  await page.getByLabel("Who answers").selectOption("");
  await send(page, "show usage");
  await page.getByText("demo takes this turn").waitFor();
  await send(page, "show job 600");
  await page.getByText("context 25% full · plan 81% used · 1 background job").click();
  await page.getByRole("region", { name: "Activity" }).getByText("sleep 600").waitFor();
  await assertSound(page);

  await page.goto(`${server.url}/agents`);
  await page
    .getByRole("article", { name: "Demo" })
    .getByText(/81% used, resets at/)
    .waitFor();
  await assertSound(page);
});

test("a write shows its diff, and is asked only once if it is always allowed", async () => {
  const page = await open(browser, server, await start("show write"), PHONE);
  const card = page.getByRole("article", { name: "Approval" });
  await card.locator(".diff-line.added").getByText("- show write").waitFor();
  await card.getByText("This changes a file that others may read.").waitFor();
  await card.getByText("Edit files in the workspace").waitFor();
  await assertSound(page);
  await button(page, "Always allow in this session").click();
  await page.getByText("Allowed for the rest of the session by admin").waitFor();
  await send(page, "show write");
  await page.getByText("Allowed by grant").waitFor();
  await page.getByText("1 always allowed").waitFor();
});

test("the inbox takes a page to open, a remark on an option, and a form with a secret", async () => {
  const view = await start("show url", { approvals: "allow" });
  const page = await open(browser, server, "/inbox");
  const link = page.getByRole("link", { name: "Open the page on example.com" });
  assert.equal(await link.getAttribute("rel"), "noopener noreferrer");
  await assertSound(page);
  await button(page, "Allow").click();

  await server.api(`/v1${view}/prompts`, { text: "show question" });
  await page.getByLabel("PostgreSQL For many writers").check();
  await page.getByLabel("Add a remark").fill("with pooling");
  await assertSound(page);
  await button(page, "Answer").click();

  await server.api(`/v1${view}/prompts`, { text: "show form" });
  await page.getByText("tracker: Sign in, please").waitFor();
  await page.setViewportSize(PHONE.viewport);
  await page.goto(server.url + view);
  await page.getByText("You answered: PostgreSQL, with pooling").waitFor();
  await page.getByLabel("User name").fill("ada");
  await page.getByLabel("Access token").fill("hunter2");
  assert.equal(await page.getByLabel("Access token").getAttribute("type"), "password");
  await button(page, "Answer").click();
  await page.getByText("This needs an answer: Region").waitFor();
  await assertSound(page);
  await page.getByLabel("eu", { exact: true }).check();
  await button(page, "Answer").click();
  await page.getByText("Signed in as ada in eu, with a token of 7 characters.").waitFor();
  await page.getByText(/Answered .*\[secret\]/).waitFor();
  assert.doesNotMatch(
    await page.evaluate(
      () => JSON.stringify([localStorage, sessionStorage]) + document.body.innerHTML,
    ),
    /hunter2/,
  );
});
