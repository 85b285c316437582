// Single sign-on, roles and sharing, and what a page of another site can do.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, afterEach, before, test } from "node:test";
import { identityProvider, SECRET } from "./identity-provider.mjs";
import { assertSound, chromium, closePages, Machine, newPage, until } from "./rig.mjs";

const AUDIENCE = "urn:drover";
const provider = await identityProvider();
const [friend, foe] = await Promise.all([site(), site()]);
const machine = new Machine(`
gateway: {allowedOrigins: ["${friend}"]}
oidc:
  issuer: ${provider.issuer}
  clientId: drover
  clientSecret: "${SECRET}"
  audience: ${AUDIENCE}
  members: [engineers, "user:builder", "user:brief"]
  viewers: auditors
`);
let browser;
let server;

before(async () => {
  [browser, server] = await Promise.all([chromium(), machine.start("serve")]);
});

afterEach(() => closePages(browser));
after(() => Promise.all([browser.close(), machine.close()]));

async function site() {
  const http = createServer((_, response) => response.end("<title>Another site</title>"));
  await once(http.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${http.address().port}`;
}

async function signIn(name, view = "/") {
  const page = await newPage(browser);
  await page.goto(server.url + view);
  await page.getByRole("button", { name: "Use single sign-on" }).click();
  await page.getByLabel("Name").fill(name);
  await page.keyboard.press("Enter");
  await page.waitForURL(server.url + view);
  page.faults = page.faults.filter((fault) => !fault.startsWith(`requested ${provider.issuer}`));
  return page;
}

async function me(token) {
  const answer = await fetch(`${server.url}/v1/me`, {
    headers: { Authorization: `Bearer ${token}` },
  });
  const { user, role, code } = await answer.json();
  return code ?? `${user} ${role}`;
}

test("a provider that is down is named, and is used once it is up", async () => {
  const page = await newPage(browser);
  await page.goto(server.url);
  await page.getByRole("button", { name: "Use single sign-on" }).click();
  await page.getByRole("alert").getByText(`${provider.issuer} does not answer`).waitFor();
  await assertSound(page);
  provider.open(server.url);
  const token = await provider.token("builder", AUDIENCE);
  await until(async () => (await me(token)) === "builder member");
});

test("a service's token counts only if it is whole, for Drover, in time, and has a role", async () => {
  const [head, claims, signature] = (await provider.token("builder", AUDIENCE)).split(".");
  const encode = (json) => Buffer.from(JSON.stringify(json)).toString("base64url");
  const changed = encode({ ...JSON.parse(Buffer.from(claims, "base64url")), sub: "brief" });
  assert.equal(await me(`${head}.${changed}.${signature}`), "unauthorized");
  assert.equal(await me(`${encode({ alg: "none" })}.${claims}.`), "unauthorized");
  assert.equal(await me(await provider.token("builder", "urn:other")), "unauthorized");
  assert.equal(await me(await provider.token("stranger", AUDIENCE)), "forbidden");

  const brief = await provider.token("brief", AUDIENCE);
  const socket = new WebSocket(`${server.url.replace("http", "ws")}/v1/ws`);
  const frames = [];
  socket.onopen = () => socket.send(JSON.stringify({ op: "auth", token: brief }));
  socket.onmessage = ({ data }) => frames.push(JSON.parse(data));
  await once(socket, "close");
  assert.equal(frames[0].op, "ok");
  assert.match(frames.at(-1).detail, /expired/);
  assert.equal(await me(brief), "unauthorized");
});

test("a service uploads, starts a session and follows it, with its token in a header", async () => {
  const headers = { Authorization: `Bearer ${await provider.token("builder", AUDIENCE)}` };
  const post = async (route, body) =>
    (await fetch(server.url + route, { method: "POST", headers, body })).json();
  assert.equal((await post("/v1/blobs", Buffer.alloc(3_000_000))).bytes, 3_000_000);
  const session = await post("/v1/sessions", JSON.stringify({ agent: "echo" }));
  assert.equal(session.owner, "builder");
  const socket = new WebSocket(`${server.url.replace("http", "ws")}/v1/ws`, { headers });
  await once(socket, "open");
  socket.send(JSON.stringify({ op: "subscribe", session: session.id }));
  assert.equal(JSON.parse((await once(socket, "message"))[0].data).result.id, session.id);
  socket.close();
});

test("a member shares a session with a viewer, takes that back, and signs out", async () => {
  const [ann, vic] = await Promise.all([signIn("ann"), signIn("vic")]);
  await vic.getByText("Nothing is shared with you yet").waitFor();
  await assertSound(vic);
  await ann.getByRole("button", { name: "Try the demo" }).click();
  const share = async (access) => {
    await ann.getByRole("button", { name: "More" }).click();
    await ann.getByRole("button", { name: "Share" }).click();
    await ann.getByLabel("User").fill("vic");
    await ann.getByLabel("Access").selectOption({ label: access });
    await assertSound(ann);
    await ann.getByRole("button", { name: "Save" }).click();
  };
  await ann.getByRole("article", { name: "Approval" }).waitFor();
  await share("View");

  await vic
    .getByRole("main")
    .getByRole("link", { name: /Show me/ })
    .click();
  await vic.getByText("You can view this session of ann.").waitFor();
  await vic.getByText("ann gave vic view access").waitFor();
  for (const name of ["Allow", "Park"])
    assert.equal(await vic.getByRole("button", { name }).count(), 0);
  await assertSound(vic);
  await share("None");
  await vic.getByRole("alert").getByText("not shared with you").waitFor();

  const { origins, cookies } = await ann.context().storageState();
  const token = origins
    .flatMap(({ localStorage }) => localStorage)
    .find(({ value }) => value.startsWith("drv_")).value;
  assert.deepEqual(
    cookies.filter(({ domain }) => domain === "127.0.0.1"),
    [],
  );
  assert.equal(await me(token), "ann member");
  await ann.getByRole("button", { name: "Sign out" }).click();
  await ann.getByRole("heading", { name: "Sign in to Drover" }).waitFor();
  assert.equal(await me(token), "unauthorized");
  assert.ok(!server.printed.includes(SECRET) && !server.printed.includes(token));
});

test("single sign-on returns to the view that was asked for, and to no other site", async () => {
  const page = await signIn("ann", "/new?agent=demo");
  await page.getByRole("heading", { name: "New session" }).waitFor();
  const odd = await signIn("ann", `/${friend.replace("http:", "")}`);
  await odd.getByRole("heading", { name: "Page not found" }).waitFor();
});

test("someone with no role, or with the server's own name, is told why not", async () => {
  await (await signIn("nobody")).getByRole("alert").getByText("has no role here").waitFor();
  await (await signIn("admin")).getByRole("alert").getByText("belongs to the server").waitFor();
});

test("a sign-in cannot be finished in another browser", async () => {
  const begun = await fetch(`${server.url}/v1/oidc/login`, { redirect: "manual" });
  assert.match(begun.headers.get("Set-Cookie"), /HttpOnly.*SameSite=Lax/i);
  const victim = await newPage(browser);
  await victim.goto(begun.headers.get("Location"));
  await victim.getByLabel("Name").fill("ann");
  await victim.keyboard.press("Enter");
  await victim.getByRole("alert").getByText("another browser").waitFor();
});

test("only an allowed site's page reaches the API, even with the token", async () => {
  const attempt = async (origin) => {
    const page = await newPage(browser);
    await page.goto(origin);
    return page.evaluate(
      async ([url, token]) => [
        await fetch(`${url}/v1/me`, { headers: { Authorization: `Bearer ${token}` } }).then(
          (answer) => answer.status,
          () => "refused",
        ),
        await new Promise((done) =>
          Object.assign(new WebSocket(`${url.replace("http", "ws")}/v1/ws`), {
            onopen: () => done("open"),
            onerror: () => done("refused"),
          }),
        ),
      ],
      [server.url, machine.env.DROVER_TOKEN],
    );
  };
  assert.deepEqual(await attempt(friend), [200, "open"]);
  assert.deepEqual(await attempt(foe), ["refused", "refused"]);
});
