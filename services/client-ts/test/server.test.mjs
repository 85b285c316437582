// The client against a real server. One file, so that the server starts once.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Drover, DroverError } from "@drover/client";
import {
  afterBytes,
  CHECKOUT,
  cutAfter,
  loseReply,
  pass,
  problem,
  reply,
  startProxy,
  startServer,
} from "./rig.mjs";

const server = await startServer();
after(server.stop);
const { url, token } = server;
const direct = new Drover({ url, token });
const TOGETHER = { concurrency: true, timeout: 240_000 };

/** @param {Partial<import("@drover/client").NewSession>} [settings] */
async function newSession(settings) {
  return (await direct.post("/v1/sessions", { body: { agent: "sh", ...settings } })).id;
}

/** @param {string} session */
async function storedEvents(session) {
  return (await direct.get("/v1/sessions/{session}/events", { path: { session } })).events;
}

/** @param {string} session */
function stop(session) {
  return direct.post("/v1/sessions/{session}/stop", { path: { session } });
}

/** @template T @param {AsyncIterable<T>} feed */
async function all(feed) {
  const events = [];
  for await (const event of feed) events.push(event);
  return events;
}

/** A session that has stopped, with characters of several bytes for a cut to fall into. */
const finished = await newSession();
await direct.run(finished, "seq 100 | sed 's/.*/é🐑/'");
await stop(finished);
await all(direct.follow(finished));
const history = await storedEvents(finished);

describe("a call", TOGETHER, () => {
  it("makes a write once, although its replies are lost or cut", async (test) => {
    const proxy = await startProxy(test, url, loseReply, cutAfter(20), loseReply);
    const drover = new Drover({ url: proxy.url, token });

    const made = await drover.post("/v1/sessions", { body: { agent: "sh", labels: { n: "1" } } });

    const { sessions } = await direct.get("/v1/sessions", { query: { label: ["n=1"] } });
    assert.deepEqual(
      sessions.map(({ id }) => id),
      [made.id],
    );
    assert.equal(proxy.requests.length, 4);
  });

  it("gives each call a key of its own", async () => {
    assert.notEqual(await newSession(), await newSession());
  });

  it("hands over the key when it gives up, so that a later call can finish", async (test) => {
    const proxy = await startProxy(test, url, loseReply);
    const body = { agent: "sh", labels: { n: "2" } };

    const error = await new Drover({ url: proxy.url, token, patienceMs: 0 })
      .post("/v1/sessions", { body })
      .catch((error) => error);
    assert(error instanceof DroverError && error.outcomeUnknown);
    await direct.post("/v1/sessions", { body, idempotencyKey: error.idempotencyKey });

    const { sessions } = await direct.get("/v1/sessions", { query: { label: ["n=2"] } });
    assert.equal(sessions.length, 1);
  });

  it("never repeats a write that takes no key", async (test) => {
    const proxy = await startProxy(test, url, loseReply);

    await assert.rejects(new Drover({ url: proxy.url, token }).post("/v1/pairings"), {
      code: "unreachable",
      outcomeUnknown: true,
    });
    assert.equal(proxy.requests.length, 1);
  });

  it("sends such a write elsewhere if it could not connect, or was refused", async (test) => {
    const dead = await startProxy(test, url);
    const limited = await startProxy(test, url, problem(429, "rate_limited", "0"));
    dead.close();

    const drover = new Drover({ url: [dead.url, limited.url, url], token });

    assert.ok((await drover.post("/v1/pairings")).code);
    assert.equal(limited.requests.length, 1);
  });

  it("waits as long as Retry-After says", async (test) => {
    const proxy = await startProxy(
      test,
      url,
      problem(503, "not_ready", "1"),
      reply(502, {}, "<p>"),
    );
    /** @type {[string, boolean][]} */
    const retries = [];
    const began = performance.now();

    await new Drover({
      url: proxy.url,
      token,
      onRetry: (error, pause) => retries.push([error.code, pause >= 1000]),
    }).get("/v1/me");

    assert.ok(performance.now() - began >= 1000);
    assert.deepEqual(retries, [
      ["not_ready", true],
      ["unreachable", false],
    ]);
  });

  it("gives up at once if Retry-After is beyond its patience", async (test) => {
    const proxy = await startProxy(test, url, problem(429, "rate_limited", "3600"));

    await assert.rejects(new Drover({ url: proxy.url, token }).get("/v1/me"), {
      code: "rate_limited",
      retryAfterMs: 3_600_000,
    });
  });

  it("gives up when its patience ends", async (test) => {
    const proxy = await startProxy(test, url, ...Array(100).fill(reply(503, {})));

    await assert.rejects(new Drover({ url: proxy.url, token, patienceMs: 300 }).get("/v1/me"), {
      code: "unreachable",
    });
  });

  it("does not wait for a gateway that has never answered", async (test) => {
    const dead = await startProxy(test, url);
    dead.close();

    await assert.rejects(
      new Drover({ url: dead.url, onRetry: () => assert.fail() }).get("/v1/me"),
      {
        code: "unreachable",
        message: /ECONNREFUSED/,
      },
    );
  });

  it("ends a pause when it is aborted", async (test) => {
    const proxy = await startProxy(test, url, problem(503, "not_ready", "3600"));
    const abort = new AbortController();
    const onRetry = () => setImmediate(() => abort.abort(new Error("Enough.")));
    const drover = new Drover({ url: proxy.url, token, patienceMs: Infinity, onRetry });

    await assert.rejects(drover.get("/v1/me", { signal: abort.signal }), /Enough/);
  });

  it("throws a refusal with its code, and follows no redirect", async (test) => {
    const proxy = await startProxy(test, url, reply(307, { Location: `${url}/v1/me` }));

    await assert.rejects(newSession({ agent: "nobody" }), {
      name: "DroverError",
      code: "unknown_agent",
      status: 400,
      outcomeUnknown: false,
    });
    await assert.rejects(new Drover({ url: proxy.url, token }).get("/v1/me"), {
      code: "unexpected_response",
    });
  });

  it("keeps a value from changing the route", async () => {
    const route = "/v1/sessions/{session}/prompts/{prompt}";

    await assert.rejects(direct.delete(route, { path: { session: finished, prompt: ".." } }), {
      code: "invalid_argument",
    });
    await assert.rejects(direct.get("/v1/projects/{project}", { path: { project: "../me" } }));
  });

  it("takes a token as a file holds it, and repeats no secret in an error", async () => {
    assert.ok(await new Drover({ url: `${url}/`, token: `\uFEFF${token}\r\n` }).get("/v1/me"));
    for (const options of [{ token: "hunter2\nx" }, { url: "http://ann:hunter2@127.0.0.1" }]) {
      assert.throws(
        () => new Drover(options),
        (error) => error instanceof DroverError && !error.message.includes("hunter2"),
      );
    }
  });

  it("gives text as a string and bytes as a Blob, up to a limit", async () => {
    const bytes = Uint8Array.of(0, 255, 10);
    const body = new Blob([bytes], { type: "application/x-ndjson" });
    const path = await direct.post("/v1/blobs", { body, query: { name: "a b" } });

    const blob = await direct.get("/v1/blobs/{blob}", { path });

    assert.equal(path.name, "a b");
    assert.deepEqual(new Uint8Array(await blob.arrayBuffer()), bytes);
    assert.match(await direct.get("/metrics"), /^# HELP/m);
    await assert.rejects(new Drover({ url, token, maxReplyBytes: 9 }).get("/metrics"), {
      code: "too_large",
    });
  });

  it("reads a long request's result from its last line", async () => {
    const session = await newSession();

    const result = await direct.post("/v1/sessions/{session}/exec", {
      path: { session },
      body: { command: "sleep 1.5; echo done" },
    });

    assert.equal(result.stdout, "done\n");
  });

  it("reads a long request's progress, download and error", async (test) => {
    const download = await direct.post("/v1/blobs", { body: new Blob(["a patch"]) });
    /** @param {object[]} lines */
    const sending = (...lines) =>
      reply(
        200,
        { "Content-Type": "application/x-ndjson" },
        lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
      );
    const proxy = await startProxy(
      test,
      url,
      sending({ progress: { doing: "Restoring." } }),
      sending({}, { download }),
      pass,
      sending({ error: { status: 409, code: "git_failed", detail: "No." } }),
    );
    const drover = new Drover({ url: proxy.url, token });
    /** @type {unknown[]} */
    const heard = [];
    const diff = () =>
      drover.get("/v1/sessions/{session}/diff", {
        path: { session: finished },
        onProgress: ({ doing }) => heard.push(doing),
      });

    assert.equal(await diff(), "a patch");
    assert.deepEqual(heard, ["Restoring."]);
    await assert.rejects(diff(), { code: "git_failed", status: 409 });
  });
});

describe("a feed", TOGETHER, () => {
  it("gives each event once and in order, wherever its streams are cut", async (test) => {
    const cuts = [1, 90, 333, 500, 701, 1001, 1002, 1003];
    const proxy = await startProxy(test, url, ...cuts.map(cutAfter));

    assert.deepEqual(await all(new Drover({ url: proxy.url, token }).follow(finished)), history);
    assert.ok(proxy.requests.length > 5);
  });

  it("goes on after a stream that a proxy ends politely, or that falls silent", async (test) => {
    const ends = afterBytes(700, (response) => response.end());
    const fallsSilent = afterBytes(700, () => {});
    const proxy = await startProxy(test, url, ends, fallsSilent, () => {});

    const drover = new Drover({ url: proxy.url, token, silenceMs: 1500 });

    assert.deepEqual(await all(drover.follow(finished)), history);
  });

  it("moves to another gateway when its own dies during a turn", async (test) => {
    const [first, second] = [await startProxy(test, url), await startProxy(test, url)];
    const session = await newSession({ prompt: "echo one" });
    const seen = [];

    for await (const event of new Drover({ url: [first.url, second.url], token }).follow(session)) {
      seen.push(event);
      if (event.type === "turn.started") first.close();
      if (event.type === "turn.completed") await stop(session);
    }

    assert.deepEqual(seen, await storedEvents(session));
    assert.match(second.requests[0]?.url ?? "", /after=\d+/);
  });

  it("goes on from its cursor, and is empty at the end", async () => {
    const feed = direct.follow(finished);
    for await (const event of feed) if (event.seq === history[2]?.seq) break;

    assert.deepEqual(await all(direct.follow(finished, { after: feed.cursor })), history.slice(3));
    assert.deepEqual(await all(feed), history.slice(3));
    assert.deepEqual(await all(feed), []);
  });

  it("holds the sender back while its reader is busy, and does not count that as silence", async (test) => {
    const total = 1000;
    const text = "x".repeat(100_000);
    let sent = 0;
    const proxy = await startProxy(test, url, async (response) => {
      response.writeHead(200, { "Content-Type": "text/event-stream" });
      while (++sent <= total) {
        const type = sent === total ? "session.stopped" : "notice";
        const message = `data: ${JSON.stringify({ seq: sent, type, data: { text } })}\n\n`;
        await new Promise((written) => response.write(message, written));
      }
    });
    const feed = new Drover({ url: proxy.url, token, silenceMs: 2000 }).follow(finished);

    for await (const { seq } of feed) {
      if (seq > 1) continue;
      await sleep(2100);
      assert.ok(sent < total / 2, `${sent} events were sent to a reader that took one`);
    }

    assert.equal(feed.cursor, total);
    assert.equal(proxy.requests.length, 1);
  });

  it("hangs up when it is aborted, or its loop is left", async (test) => {
    const session = await newSession();
    /** @type {Promise<unknown>[]} */
    const hangUps = [];
    /** @type {import("./rig.mjs").Fault} */
    const watched = (response, forward) => {
      hangUps.push(new Promise((closed) => response.on("close", closed)));
      pass(response, forward);
    };
    const drover = new Drover({ url: (await startProxy(test, url, watched, watched)).url, token });
    const abort = new AbortController();

    for await (const _ of drover.follow(session)) break;
    await assert.rejects(async () => {
      for await (const _ of drover.follow(session, { signal: abort.signal })) {
        setImmediate(() => abort.abort(new Error("Enough.")));
      }
    }, /Enough/);

    assert.equal((await Promise.all(hangUps)).length, 2);
  });

  it("ends with a typed error that waiting cannot cure", async (test) => {
    const failing = ": live\n\n: history_missing\n: A blob is gone.\n\n";
    const proxy = await startProxy(
      test,
      url,
      reply(200, { "Content-Type": "text/event-stream" }, failing),
      reply(200, { "Content-Type": "text/html" }, "Sign in"),
      reply(200, { "Content-Type": "text/event-stream" }, `data: ${"x".repeat(2000)}`),
    );
    const proxied = new Drover({ url: proxy.url, token, maxReplyBytes: 1000 });

    await assert.rejects(all(direct.follow("s_0")), { code: "session_not_found", status: 404 });
    await assert.rejects(all(direct.follow(finished, { after: 1e9 })), { code: "cursor_ahead" });
    await assert.rejects(all(proxied.follow(finished)), { code: "history_missing" });
    await assert.rejects(all(proxied.follow(finished)), { code: "unexpected_response" });
    await assert.rejects(all(proxied.follow(finished)), { code: "too_large" });
  });

  it("is refused another user's session, and ends when its token is revoked", async () => {
    const made = await direct.post("/v1/tokens", { body: { name: "ts", user: "ann" } });
    const ann = new Drover({ url, token: made.token });
    const { id } = await ann.post("/v1/sessions", { body: { agent: "sh" } });

    await assert.rejects(all(ann.follow(finished)), { code: "session_not_found" });
    await assert.rejects(
      async () => {
        for await (const { type } of ann.follow(id)) {
          if (type !== "session.created") continue;
          await direct.delete("/v1/tokens/{token}", { path: { token: made.id } });
        }
      },
      { code: "unauthorized" },
    );
  });
});

describe("a run", TOGETHER, () => {
  it("runs its prompt once, through lost replies and cut streams", async (test) => {
    const proxy = await startProxy(test, url, loseReply, pass, cutAfter(100), cutAfter(400));
    const session = await newSession({ prompt: "echo first >log" });
    const prompt = "echo second >>log; cat log";

    const drover = new Drover({ url: proxy.url, token });
    const result = await drover.run(session, prompt, { idempotencyKey: "job-7" });

    assert.deepEqual([result.status, result.text?.trim()], ["succeeded", "first\nsecond"]);
    assert.deepEqual(await direct.run(session, prompt, { idempotencyKey: "job-7" }), result);
  });

  it("hands over its key if it fails after the prompt was sent", async (test) => {
    const proxy = await startProxy(test, url, pass, loseReply);
    const session = await newSession();
    const prompt = "echo once >>log; cat log";

    const { idempotencyKey } = await new Drover({ url: proxy.url, token, patienceMs: 0 })
      .run(session, prompt)
      .catch((error) => error);

    assert.equal((await direct.run(session, prompt, { idempotencyKey })).text?.trim(), "once");
  });

  it("gives the result of the last follow-up", async () => {
    const command = `! mkdir '${server.home}/checked once'`;
    const session = await newSession({ agent: "demo", approvals: "allow", verify: { command } });
    /** @type {string[]} */
    const ends = [];

    const result = await direct.run(session, "hello", {
      onEvent: (event) => event.type === "turn.completed" && ends.push(event.data.status),
    });

    assert.deepEqual(ends, ["failed", "succeeded"]);
    assert.equal(result.status, "succeeded");
  });

  it("lets its listener answer, and tells it of an answer that came too late", async () => {
    const session = await newSession({ agent: "demo" });
    /** @type {boolean[]} */
    const taken = [];

    await direct.run(session, "hello", {
      async onEvent(event) {
        if (event.type !== "interaction.requested") return;
        taken.push(await direct.answer(session, event.data.id, { decision: "allow" }));
        taken.push(await direct.answer(session, event.data.id, { decision: "deny" }));
      },
    });

    assert.deepEqual(taken.slice(0, 2), [true, false]);
  });

  it("gives the whole of a result that is too large for the log", async () => {
    let truncated;

    const result = await direct.run(await newSession(), "head -c 900000 /dev/zero | tr '\\0' x", {
      onEvent: (event) => {
        truncated = event.truncated;
      },
    });

    assert.deepEqual([truncated, result.text?.length], [true, 900_000]);
  });

  it("is interrupted by a stop", async () => {
    const session = await newSession();

    const result = await direct.run(session, "sleep 600", {
      onEvent: ({ type }) => type === "turn.started" && stop(session),
    });

    assert.equal(result.status, "interrupted");
  });

  it("does not wait for a line agent, which has no turns", async () => {
    await assert.rejects(direct.run(await newSession({ agent: "cat" }), "hello"), {
      code: "unsupported_feature",
    });
  });
});

it("packed and installed elsewhere, it passes tsc and runs a turn", TOGETHER, async () => {
  const source = join(CHECKOUT, "services/client-ts");
  const cwd = join(server.home, "project");
  const env = { ...process.env, DROVER_URL: url, DROVER_TOKEN: token };
  /** @param {string} program @param {string[]} words */
  const inProject = (program, ...words) => promisify(execFile)(program, words, { cwd, env });
  mkdirSync(cwd);
  writeFileSync(join(cwd, "package.json"), '{"type": "module"}');
  copyFileSync(join(source, "test/types.ts"), join(cwd, "types.ts"));
  copyFileSync(join(CHECKOUT, "examples/turn.mjs"), join(cwd, "turn.mjs"));
  const { version } = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));

  await inProject("npm", "pack", "--ignore-scripts", source);
  const tarball = `./drover-client-${version}.tgz`;
  await inProject("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", tarball);
  const tsc = join(source, "node_modules/.bin/tsc");
  await inProject(tsc, "--strict", "--noEmit", "--module", "nodenext", "types.ts");
  const turn = inProject(process.execPath, "turn.mjs", "demo", "hello");
  turn.child.stdin?.end("y\n");

  assert.match((await turn).stdout, /Allow Edit drover-demo\.md\? .*Done:.*succeeded/s);
});
