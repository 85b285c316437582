// A real server, and proxies in front of it that fail on cue.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { fileURLToPath } from "node:url";

export const CHECKOUT = fileURLToPath(new URL("../../..", import.meta.url));

const CONFIGURATION = `
gateway: {heartbeat: 1s}
discovery: {automatic: false}
agents:
  sh: {protocol: oneshot, command: [sh]}
  cat: {protocol: lines, command: [cat]}
`;

/** Starts `drover serve` in an empty home. */
export async function startServer() {
  const drover = join(CHECKOUT, "drover");
  // The first run may build, which needs this user's own home.
  execFileSync(drover, ["--version"], { stdio: ["ignore", "ignore", "inherit"] });
  const home = mkdtempSync(join(tmpdir(), "drover-client-"));
  const token = randomUUID();
  writeFileSync(join(home, "drover.yaml"), CONFIGURATION);
  const child = spawn(drover, ["serve", "--port=0", "--config=drover.yaml"], {
    cwd: home,
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      HOME: home,
      PATH: process.env.PATH,
      JAVA_HOME: process.env.JAVA_HOME,
      DROVER_TOKEN: token,
      DROVER_DRAIN_TIMEOUT: "100ms",
      DROVER_JAVA_OPTS: "-XX:TieredStopAtLevel=1",
    },
  });
  const exited = once(child, "close");
  let printed = "";
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (line) => {
        printed += `${line}\n`;
        const ready = line.match(/is ready at (\S+)/)?.[1];
        if (ready) resolve(ready);
      });
    }
    exited.then(() => reject(new Error(`The server has exited:\n${printed}`)));
  });
  async function stop() {
    child.kill();
    await exited;
    rmSync(home, { recursive: true, force: true });
  }
  return { url, token, home, stop };
}

/**
 * What a proxy does with one request. `forward` resolves to the real server's response.
 *
 * @typedef {import("node:http").IncomingMessage} Incoming
 * @typedef {import("node:http").ServerResponse} Outgoing
 * @typedef {(response: Outgoing, forward: () => Promise<Incoming>) => unknown} Fault
 */

/**
 * A proxy that applies one fault to each request, and passes requests on once the faults are used
 * up. It closes when the test ends.
 *
 * @param {{after: (hook: () => void) => void}} test
 * @param {string} target
 * @param {Fault[]} faults
 */
export async function startProxy(test, target, ...faults) {
  /** @type {Incoming[]} */
  const requests = [];
  const server = createServer((incoming, response) => {
    requests.push(incoming);
    const forward = async () => {
      const { method, url, headers } = incoming;
      const sent = request(target + url, { method, headers, agent: false });
      response.on("close", () => sent.destroy());
      sent.on("error", () => response.destroy());
      incoming.pipe(sent);
      return new Promise((resolve) => sent.on("response", resolve));
    };
    (faults.shift() ?? pass)(response, forward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  assert(address && typeof address === "object");
  const close = () => server.close().closeAllConnections();
  test.after(close);
  return { url: `http://127.0.0.1:${address.port}`, requests, close };
}

/** @type {(from: Incoming, to: Outgoing) => void} */
function copyHead(from, to) {
  to.writeHead(from.statusCode ?? 502, from.headers).flushHeaders();
}

/** @type {Fault} */
export const pass = async (response, forward) => {
  const reply = await forward();
  copyHead(reply, response);
  pipeline(reply, response, () => {});
};

/** @type {Fault} The server does the work, and the client never hears of it. */
export const loseReply = async (response, forward) => {
  await forward();
  response.destroy();
};

/** @type {(bytes: number, then: (response: Outgoing) => unknown) => Fault} */
export const afterBytes = (bytes, then) => async (response, forward) => {
  const reply = await forward();
  copyHead(reply, response);
  let left = bytes;
  reply.on("error", () => {});
  reply.on("end", () => left > 0 && response.end());
  reply.on("data", (chunk) => {
    if (left <= 0) return;
    const part = chunk.subarray(0, left);
    left -= part.length;
    response.write(part, left > 0 ? undefined : () => then(response));
  });
};

/** @type {(bytes: number) => Fault} */
export const cutAfter = (bytes) => afterBytes(bytes, (response) => response.destroy());

/** @type {(status: number, headers: Record<string, string>, body?: string) => Fault} */
export const reply = (status, headers, body) => (response) =>
  response.writeHead(status, headers).end(body);

/** @type {(status: number, code: string, retryAfter: string) => Fault} */
export const problem = (status, code, retryAfter) =>
  reply(status, { "Retry-After": retryAfter }, JSON.stringify({ code, detail: "Wait a little." }));
