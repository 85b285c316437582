// From the link that `serve` prints to a first turn, on a machine with no agent.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { assertSound, chromium, Machine, newPage, require } from "./rig.mjs";

const machine = new Machine(`
gateway: {publicUrl: "https://drover.example.com"}
agents:
  acme:
    protocol: oneshot
    command: [acme]
    install: {npm: acme}
    auth: {mode: api-key, keys: [ACME_KEY]}
  paste:
    protocol: oneshot
    command: [cat]
    auth: {mode: paste-code, login: [sign-in]}
    profile: {credentials: .paste/auth.json}
`);
let browser;
let server;
let page;

before(async () => {
  machine.write(
    "bin/sign-in",
    `#!/bin/sh
echo 'Open https://example.com/authorize and paste the code here:'
read -r code; [ "$code" = right ] && mkdir -p ~/.paste && echo '{"token": "a-long-enough-token"}' >~/.paste/auth.json`,
  );
  machine.write(
    "package/package.json",
    JSON.stringify({ name: "acme", version: "1.0.0", bin: { acme: "acme" } }),
  );
  machine.write(
    "package/acme",
    '#!/bin/sh\necho "a key of $(printf %s "$ACME_KEY" | wc -c) characters"',
  );
  machine.sh("tar czf acme.tgz package");
  machine.env.npm_config_registry = await registry();
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
  page = await newPage(browser);
});

after(() => Promise.all([browser.close(), machine.close()]));

/** Serves that one package to the real npm. */
async function registry() {
  const http = createServer((request, response) => {
    const versions = {
      "1.0.0": {
        name: "acme",
        version: "1.0.0",
        bin: { acme: "acme" },
        dist: { tarball: `http://${request.headers.host}/acme.tgz` },
      },
    };
    response.end(
      request.url.endsWith(".tgz")
        ? readFileSync(`${machine.home}/acme.tgz`)
        : JSON.stringify({ name: "acme", "dist-tags": { latest: "1.0.0" }, versions }),
    );
  });
  await once(http.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${http.address().port}`;
}

test("the link from serve signs one browser in, and the server's token signs in another", async () => {
  const link = server.printed.match(/Dashboard: (\S+)/)[1];
  await page.goto(link);
  await page.getByRole("heading", { name: "Welcome to Drover" }).waitFor();
  await page
    .getByRole("article", { name: "Claude Code" })
    .getByRole("button", { name: "Install" })
    .waitFor();
  assert.equal(page.url(), `${server.url}/`);
  await assertSound(page);

  const late = await newPage(browser, { colorScheme: "dark" });
  await late.goto(link);
  await late.getByRole("alert").getByText("has been used").waitFor();
  assert.match(late.faults.pop(), /401/);
  await assertSound(late);
  await late.getByLabel("Link or token").fill(machine.env.DROVER_TOKEN);
  await late.keyboard.press("Enter");
  await late.getByRole("heading", { name: "Welcome to Drover" }).waitFor();
  assert.ok(
    !JSON.stringify(await late.context().storageState()).includes(machine.env.DROVER_TOKEN),
  );
});

test("the demo plays a turn with an approval, by keyboard alone", async () => {
  await tabTo(page.getByRole("button", { name: "Try the demo" }));
  await page.keyboard.press("Enter");
  await page.getByRole("article", { name: "Approval" }).waitFor();
  await page.getByRole("list", { name: "Plan" }).waitFor();
  assert.match(await page.title(), /^\(1\) Show me/);
  assert.equal(await page.getByText("I have no model to ask").count(), 0, "reasoning is folded");
  await assertSound(page);

  await tabTo(page.getByRole("button", { name: "Allow", exact: true }));
  await page.keyboard.press("Enter");
  await page.getByText("Done: your prompt is in").waitFor();
  await tabTo(page.getByRole("link", { name: "Changes" }));
  await page.keyboard.press("Enter");
  await page.locator(".diff-line.added").getByText("- Show me what a turn looks like.").waitFor();
  await assertSound(page);

  await page.goBack();
  await page.getByRole("link", { name: "What it changed" }).click();
  await page.getByText("Only the turn").waitFor();
  await page.locator(".diff-line.added").getByText("- Show me what a turn looks like.").waitFor();
  await assertSound(page);
});

async function tabTo(control) {
  for (
    let presses = 0;
    !(await control.evaluate((element) => element === document.activeElement));
    presses++
  ) {
    assert.ok(presses < 80, "Tab reaches it");
    await page.keyboard.press("Tab");
  }
}

test("an agent is installed, given a key, and runs", async () => {
  await page.goto(`${server.url}/agents`);
  const card = page.getByRole("article", { name: "acme" });
  await card.getByRole("button", { name: "Install" }).click();
  await card.getByRole("button", { name: "Sign in" }).click();
  await page.getByLabel("Key", { exact: true }).fill("0123456789");
  await assertSound(page);
  await page.getByRole("button", { name: "Store the key" }).click();
  await card.getByRole("link", { name: "New session" }).click();
  await page.getByLabel("Prompt").fill("hello");
  await assertSound(page);
  await page.keyboard.press("Enter");
  await page.getByText("a key of 10 characters").waitFor();
});

test("an agent's own sign-in shows its link and takes the pasted code", async () => {
  await page.goto(`${server.url}/agents`);
  await page
    .getByRole("article", { name: "paste" })
    .getByRole("button", { name: "Sign in" })
    .click();
  await page.getByRole("link", { name: "https://example.com/authorize" }).waitFor();
  await page.getByLabel("The code that the page shows").fill("right");
  await page.getByRole("button", { name: "Continue" }).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  assert.equal((await server.api("/v1/secrets?agent=paste")).secrets.length, 1);
  await assertSound(page);
});

test("pair prints a QR code that scans as a link on the public URL, which only one of several can use", async () => {
  const link = machine.sh('"$DROVER" pair 2>qr.txt').trim();
  assert.match(link, /^https:\/\/drover\.example\.com\/#code=/);
  const lines = machine
    .sh("cat qr.txt")
    .split("\n")
    .filter((line) => /^[ ▀▄█]+$/.test(line));
  const [width, height, scale] = [lines[0].length * 4, lines.length * 8, 4];
  const isDark = (x, y) => (" ▀▄█".indexOf(lines[y >> 1][x]) >> (y % 2)) & 1;
  const pixels = new Uint8ClampedArray(width * height * 4).map((_, at) =>
    isDark(Math.floor(((at >> 2) % width) / scale), Math.floor((at >> 2) / width / scale))
      ? 0
      : 255,
  );
  assert.equal(
    require("jsqr")(pixels, width, height, { inversionAttempts: "dontInvert" }).data,
    link,
  );

  const code = link.split("=")[1];
  const use = async () =>
    (await fetch(`${server.url}/v1/sign-in`, { method: "POST", body: JSON.stringify({ code }) }))
      .status;
  assert.deepEqual((await Promise.all([use(), use(), use()])).sort(), [200, 401, 401]);
  assert.equal(
    (await fetch(`${server.url}/v1/info`, { headers: { Authorization: `Bearer ${code}` } })).status,
    401,
  );
});
