// What the page keeps and what it drops, through errors, outages, reloads and changes of access.
import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { assertSound, chromium, closePages, Machine, newPage, open, PHONE, until } from "./rig.mjs";

const machine = new Machine(`
agents:
  second: {type: demo}
  shell: {protocol: oneshot, command: [sh]}
`);
const NOTES = { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("my notes") };
let browser;
let server;

before(async () => {
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
});

afterEach(() => closePages(browser));
after(() => Promise.all([browser.close(), machine.close()]));

const start = async (fields) =>
  `/sessions/${(await server.api("/v1/sessions", { agent: "demo", approvals: "allow", ...fields })).id}`;
const share = (view, user, access) => server.api(`/v1${view}/shares`, { user, access });
const button = (page, name) => page.getByRole("button", { name, exact: true });
const link = (page, name) => page.getByRole("link", { name, exact: true });
const prompt = (page) => page.getByLabel("Prompt", { exact: true });
const sent = (page) => until(async () => (await prompt(page).inputValue()) === "");
const attach = (page) => page.locator("input[type=file]").setInputFiles(NOTES);

async function logged(view, type) {
  const { events } = await server.api(`/v1${view}/events?limit=1000`);
  return events.filter((event) => event.type === type).map(({ data }) => data);
}

async function signIn(page, name, role = "member") {
  const made = await server.api("/v1/tokens", { name, role });
  await page.getByLabel("Link or token").fill(made.token);
  await page.keyboard.press("Enter");
  await page.getByText(`${name} · ${role}`).waitFor();
  return made;
}

const storedFiles = (page) =>
  page.evaluate(
    () =>
      new Promise((resolve) => {
        indexedDB.open("drover").onsuccess = ({ target }) => {
          target.result.transaction("files").objectStore("files").count().onsuccess = (count) =>
            resolve(count.target.result);
        };
      }),
  );

const storedText = (page) => page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));

/** While it is `down`, a write still reaches the gateway, and only its answer is lost. */
async function unreliableNetwork(page) {
  const network = { down: false, sockets: [] };
  await page.route("**/v1/**", async (route) => {
    if (!network.down) return route.fallback();
    if (route.request().method() !== "GET") await route.fetch();
    // Moves the page's clock on, so that it gives up at its second try.
    await page
      .evaluate(() => {
        const now = performance.now.bind(performance);
        performance.now = () => now() + 21_000;
      })
      .catch(() => {});
    return route.abort();
  });
  await page.routeWebSocket("**/v1/ws", (socket) => {
    if (network.down) return socket.close();
    network.sockets.push(socket);
    socket.connectToServer();
  });
  await page.reload();
  return network;
}

test("a prompt whose answer was lost runs once however it is retried, and a repeat runs again", async () => {
  const view = await start({ agent: "shell" });
  const page = await open(browser, server, view);
  const network = await unreliableNetwork(page);
  const sendInVain = async () => {
    await prompt(page).fill("echo hi");
    network.down = true;
    await page.keyboard.press("Enter");
    await page.locator("form").getByText("cannot be reached").waitFor();
    network.down = false;
  };
  const send = async () => {
    await prompt(page).press("Enter");
    await sent(page);
    return (await logged(view, "prompt.submitted")).length;
  };
  await sendInVain();
  await page.reload();
  assert.equal(await prompt(page).inputValue(), "echo hi");
  assert.equal(await send(), 1);

  await sendInVain();
  await prompt(page).fill("");
  await prompt(page).fill("echo hi");
  assert.equal(await send(), 3, "what is erased and written anew is no retry");
});

test("a session whose answer was lost is started once", async () => {
  const page = await open(browser, server, "/new?agent=shell");
  const network = await unreliableNetwork(page);
  await prompt(page).fill("true # only once");
  network.down = true;
  await button(page, "Start").click();
  await page.locator("form").getByText("cannot be reached").waitFor();
  network.down = false;
  await button(page, "Start").click();
  await page.waitForURL(/sessions/);
  const { sessions } = await server.api("/v1/sessions");
  assert.equal(sessions.filter(({ title }) => title === "true # only once").length, 1);
});

test("views that are opened during an outage fill by themselves when it ends", async () => {
  const view = await start({ agent: "shell", title: "Before", prompt: "echo said-$((6*7))" });
  const page = await open(browser, server, "/inbox");
  const network = await unreliableNetwork(page);
  await page.getByText("Nothing waits for you").waitFor();
  network.down = true;
  for (const socket of network.sockets) await socket.close();
  await page.getByText("Offline.").waitFor();
  await link(page, "Before").click();
  await page.getByRole("heading", { name: "Before" }).waitFor();
  network.down = false;
  await page.getByText("said-42").first().waitFor();
  assert.equal(new URL(page.url()).pathname, view);

  // The socket stays up this time, so nothing tells the page that the outage is over.
  network.down = true;
  await link(page, "New").click();
  await page.getByRole("alert").getByText("cannot be reached").waitFor();
  network.down = false;
  await page.getByLabel("Workspace").waitFor();
});

test("a draft keeps its files through another view and a reload, and a note or a guest gets them", async () => {
  const view = await start();
  await server.api(`/v1${view}/park`, {});
  const page = await open(browser, server, view);
  await prompt(page).fill("read this");
  await attach(page);
  await link(page, "Trace").click();
  await link(page, "Conversation").click();
  await button(page, "Remove notes.txt").waitFor();
  await until(async () => (await storedFiles(page)) === 1);
  await page.reload();
  await button(page, "Resume with this note").click();
  await sent(page);
  const [{ note }] = await logged(view, "session.resumed");
  assert.equal(note.text, "read this");
  const [{ name, bytes, blob }] = note.attachments;
  assert.deepEqual([name, bytes], [NOTES.name, NOTES.buffer.length]);
  assert.ok(blob.endsWith(view.split("/")[2]), "the session has its own copy");
  await until(async () => (await storedFiles(page)) === 0);

  await page.getByLabel("Who answers").selectOption("second");
  await attach(page);
  await prompt(page).fill("and you");
  await page.keyboard.press("Enter");
  await sent(page);
  assert.equal((await logged(view, "prompt.submitted"))[0].agent, "second");
});

test("answers, a reason and a dialog outlast a reload, and a secret is never stored", async () => {
  const view = await start({ prompt: "show form" });
  const page = await open(browser, server, "/inbox");
  await page.getByLabel("User name").fill("ada");
  await page.getByLabel("Access token").fill("hunter2");
  await page.getByLabel("eu", { exact: true }).check();
  await page.getByLabel("A reason to decline").fill("not now");
  assert.doesNotMatch(await storedText(page), /hunter2/);
  await page.goto(server.url + view);
  assert.equal(await page.getByLabel("User name").inputValue(), "ada");
  assert.equal(await page.getByLabel("Access token").inputValue(), "");
  assert.ok(await page.getByLabel("eu", { exact: true }).isChecked());
  await button(page, "Decline").click();
  await page.getByRole("article").waitFor({ state: "detached" });
  assert.equal((await logged(view, "interaction.resolved"))[0].message, "not now");

  const openShare = async () => {
    await button(page, "More").click();
    await button(page, "Share").click();
  };
  await share(view, "*", "view");
  await openShare();
  await page.getByLabel("User", { exact: true }).fill("bob ");
  await page.getByLabel("Access").selectOption("none");
  await page.reload();
  await openShare();
  await page.getByRole("dialog").getByText("bob can still view it, as everyone can.").waitFor();
  await assertSound(page);
  await button(page, "Cancel").click();
  await until(async () => !/bob|not now/.test(await storedText(page)));
  await share(view, "*", "none");
});

test("a refused form keeps what was entered, and stray spaces do no harm there or in a search", async () => {
  machine.write("app/README", "");
  const page = await open(browser, server, "/new?agent=shell");
  await page.getByLabel("Workspace").selectOption("clone");
  await page.getByLabel("Repository URL").fill("https://ada:hunter2@example.com/app.git");
  assert.doesNotMatch(await storedText(page), /hunter2/);
  await page.getByLabel("Workspace").selectOption("directory");
  await page.getByLabel("Path on the worker").fill("~/ap");
  await prompt(page).fill("exit 3 # walrus");
  await button(page, "Start").click();
  await page.getByRole("alert").waitFor();
  await link(page, "Inbox").click();
  await link(page, "New").click();
  await page.reload();
  assert.equal(await page.getByLabel("Agent").inputValue(), "shell");
  assert.equal(await page.getByLabel("Path on the worker").inputValue(), "~/ap");
  await page.getByLabel("Path on the worker").fill("~/app ");
  await button(page, "Start").click();
  await page.getByRole("heading", { name: "exit 3 # walrus" }).waitFor();
  assert.doesNotMatch(await storedText(page), /drover\.draft/);

  await link(page, "Sessions").click();
  await page.getByLabel("Search").fill(" walrus ");
  await page.waitForURL(/\?q=walrus$/);
  await page
    .locator(".session-line", { hasText: "walrus" })
    .getByText("failed", { exact: true })
    .waitFor();
  assert.match(await page.locator(".session-line .failure").first().textContent(), /3/);
  assert.equal(await page.getByLabel("Search").inputValue(), " walrus ");
});

test("a draft ends with its user's sign-in: at sign-out, at a revocation, and by another's link", async () => {
  const page = await newPage(browser);
  const write = async () => {
    await page.goto(`${server.url}/new`);
    await prompt(page).fill("private words");
    await attach(page);
    await until(async () => (await storedFiles(page)) === 1);
  };
  const assertErased = async () => {
    assert.doesNotMatch(await storedText(page), /private words|notes/);
    await until(async () => (await storedFiles(page)) === 0);
  };
  await page.goto(server.url);
  await signIn(page, "ann");
  await write();
  await Promise.all([page.waitForEvent("load"), button(page, "Sign out").click()]);
  await assertErased();

  const { id } = await signIn(page, "bob");
  await write();
  await server.api(`/v1/tokens/${id}`, undefined, "DELETE");
  await page.getByText("Your sign-in has ended").waitFor();
  await assertErased();

  await signIn(page, "cy");
  await write();
  await page.goto(`${server.url}/new#code=${(await server.api("/v1/pairings", {})).code}`);
  await sent(page);
  await assertErased();
});

test("the page offers what a share gives, and empties when the share or the session goes", async () => {
  const view = await start({ title: "Secret plans", prompt: "hello" });
  await until(async () => (await logged(view, "turn.completed")).length === 1);
  await server.api(`/v1${view}/prompts`, { text: "show question" });
  await share(view, "dee", "control");
  const page = await newPage(browser);
  await page.goto(server.url + view);
  await signIn(page, "dee");
  await page.getByText("needs you").waitFor();
  await prompt(page).fill("half a thought");
  await button(page, "Fork from here").click();
  await page.getByRole("dialog").waitFor();

  await share(view, "dee", "view");
  await page.getByText("You can view this session of admin.").waitFor();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  // A lower role, from a sign-in in another tab, counts whatever the share gives.
  await share(view, "dee", "control");
  await prompt(page).waitFor();
  const { token } = await server.api("/v1/tokens", { name: "dee", role: "viewer" });
  const pairing = await fetch(`${server.url}/v1/pairings`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}` },
  });
  await (await page.context().newPage()).goto(
    `${server.url}/agents#code=${(await pairing.json()).code}`,
  );
  await page.getByText("You can view this session of admin.").waitFor();
  await page.getByText("What it changed").waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /needs you|Fork|Park|Answer\b/);
  await link(page, "Sessions").click();
  const row = page.locator(".session-line");
  await row.getByText("by admin").waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /needs you|for you/i);
  await row.click();
  await page.getByText("You can view this session").waitFor();

  const assertEmptied = async (why) => {
    await page.getByRole("alert").getByText(why).waitFor();
    await until(async () => !/Secret plans|hello/.test(await page.content()));
  };
  await share(view, "dee", "none");
  await assertEmptied("not shared with you");
  await until(async () => !/half a thought/.test(await storedText(page)));
  await share(view, "dee", "view");
  await page.getByText("admin withdrew the share with dee").waitFor();
  await server.api(`/v1${view}`, undefined, "DELETE");
  await assertEmptied("has been deleted");
});

test("on a phone, the filters can be read, and the prompt stays above the bar with a keyboard up", async () => {
  const view = await start({ approvals: "ask", prompt: "show write" });
  for (const text of ["one", "two", "three"]) await server.api(`/v1${view}/prompts`, { text });
  const page = await open(browser, server, "/?agent=retired", PHONE);
  assert.equal(await page.getByLabel("Agent").inputValue(), "retired");
  for (const width of [320, 390, 430]) {
    await page.setViewportSize({ width, height: 780 });
    for (const name of ["State", "Agent"])
      assert.ok((await page.getByLabel(name).boundingBox()).width > 120);
    assert.deepEqual(
      await page.$$eval(".sections a", (links) =>
        links
          .filter((each) => each.checkVisibility())
          .filter((each) => each.scrollWidth > each.clientWidth || each.clientWidth < 44)
          .map((each) => each.text),
      ),
      [],
    );
  }

  await page.goto(server.url + view);
  await button(page, "Allow").waitFor();
  await prompt(page).fill("a line\n".repeat(20));
  for (const height of [780, 560, 360]) {
    await page.setViewportSize({ width: 390, height });
    const box = await page.locator(".prompt-box").boundingBox();
    const bar = await page.locator(".side").boundingBox();
    assert.ok(box.y + box.height <= bar.y, `at a height of ${height}`);
  }
  await button(page, "Allow").tap({ trial: true });
  await assertSound(page);
  await server.api(`/v1${view}/stop`, {});
});

test("a mistyped address is a page for a browser, and JSON for a program", async () => {
  const page = await open(browser, server, "/inbox");
  for (const path of ["/inbx", "/sessions/s_1/trac", "/v1/sign-in/x"]) {
    assert.equal((await page.goto(server.url + path)).status(), 404);
    await page.getByRole("heading", { name: "Page not found" }).waitFor();
  }
  page.faults = page.faults.filter((fault) => !fault.includes("status of 404"));
  await assertSound(page);
  for (const headers of [{}, { Accept: "text/html, */*", Authorization: "Bearer any" }])
    assert.equal((await (await fetch(`${server.url}/inbx`, { headers })).json()).code, "not_found");
});
