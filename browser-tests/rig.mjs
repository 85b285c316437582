// Real servers and a real Chromium, for the dashboard's tests, its screenshot and its measurements.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = dirname(import.meta.dirname);
export const require = createRequire(join(ROOT, ".ci/package.json"));
export const PHONE = { viewport: { width: 390, height: 780 }, hasTouch: true, isMobile: true };

const DROVER = join(ROOT, "drover");
const PATIENCE = 60_000;
const TOKEN = "browser-tests";
const AXE = readFileSync(require.resolve("axe-core/axe.min.js"), "utf8");

/** Chromium obeys only the last such list, so this one takes the place of Playwright's. */
const DISABLED_FEATURES = [
  // Each window would start two more renderers for its address bar, which no test sees.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  // These ask the network.
  "AimEnabled",
  "DialMediaRouteProvider",
  "HttpsUpgrades",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "Translate",
  // Playwright relies on their absence.
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "BlockOriginHeaderModificationOnRedirect",
  "DestroyProfileOnBrowserClose",
  "PaintHolding",
  "ThirdPartyStoragePartitioning",
];

/** Waits until the check gives something, and returns that. */
export async function until(check) {
  for (const end = Date.now() + PATIENCE; ; await sleep(25)) {
    const found = await check();
    if (found) return found;
    assert.ok(Date.now() < end, `Gave up waiting on ${check}`);
  }
}

/** A user's machine, with an empty home. Closing it ends what was started on it. */
export class Machine {
  home = mkdtempSync(join(tmpdir(), "drover-browser-"));
  #started = [];

  constructor(configuration) {
    // The script's first run may build, which takes longer than any wait here.
    execFileSync(DROVER, ["--version"], { stdio: "ignore" });
    this.env = {
      HOME: this.home,
      PATH: `${this.home}/bin:${dirname(process.execPath)}:/usr/bin:/bin`,
      JAVA_HOME: process.env.JAVA_HOME,
      LANG: "C.UTF-8",
      DROVER_TOKEN: TOKEN,
      DROVER_PORT: "0",
      DROVER_DRAIN_TIMEOUT: "100ms",
      DROVER_JAVA_OPTS: process.env.DROVER_JAVA_OPTS ?? "-XX:TieredStopAtLevel=1",
      DROVER_CONFIG: this.write("drover.yaml", configuration),
      // A probe would start any agent CLI that is on this computer.
      DROVER_DISCOVERY_AUTOMATIC: "false",
    };
  }

  write(name, text) {
    const file = join(this.home, name);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
    if (text.startsWith("#!")) chmodSync(file, 0o755);
    return file;
  }

  sh(script) {
    return execFileSync("sh", ["-c", script], {
      cwd: this.home,
      env: { ...this.env, DROVER },
      encoding: "utf8",
    });
  }

  /** Starts a server, and waits until it is ready. */
  async start(...words) {
    const child = spawn(DROVER, words, { cwd: this.home, env: this.env });
    const exited = once(child, "exit");
    const server = {
      printed: "",
      end: (signal) => {
        child.kill(signal);
        return exited;
      },
    };
    this.#started.unshift(server);
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (chunk) => {
        server.printed += chunk;
      });
    await until(() => /is ready.*\n/.test(server.printed) || child.exitCode !== null);
    assert.equal(child.exitCode, null, server.printed);
    server.url = server.printed.match(/ready at (\S+)/)?.[1];
    server.api = (route, ...rest) => api(server.url + route, ...rest);
    return server;
  }

  async close() {
    for (const server of this.#started) await server.end("SIGTERM");
    rmSync(this.home, { recursive: true, force: true });
  }
}

async function api(url, body, method = body ? "POST" : "GET") {
  const answer = await fetch(url, {
    method,
    body: JSON.stringify(body),
    headers: { Authorization: `Bearer ${TOKEN}` },
  });
  const json = await answer.json();
  assert.ok(answer.ok, JSON.stringify(json));
  return json;
}

/** The mock CLI's agents and prices, with further agents, and then further keys. */
export function withMock(agents = "", rest = "") {
  const example = join(ROOT, "examples/takeover");
  return (
    readFileSync(join(example, "drover.yaml"), "utf8")
      .replace("./mock-cli", () => JSON.stringify(join(example, "mock-cli")))
      .replace("prices:", () => `${agents}\nprices:`) + rest
  );
}

/** The headless shell draws pages as the whole browser does, for a quarter less of the processor. */
export function chromium(program = "chromium-headless-shell") {
  const find = `command -v ${program} || command -v chromium`;
  const executablePath = execFileSync("sh", ["-c", find], { encoding: "utf8" }).trim();
  return require("playwright-core").chromium.launch({
    executablePath,
    args: ["--disable-gpu", `--disable-features=${DISABLED_FEATURES}`],
  });
}

/** A page that stayed open would go on drawing what later tests do, and slow them. */
export const closePages = (browser, ...kept) =>
  Promise.all(
    browser
      .contexts()
      .filter((context) => !kept.some((page) => page.context() === context))
      .map((context) => context.close()),
  );

/** A page in a browser of its own, which notes every error and every request that leaves the gateway. */
export async function newPage(browser, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE);
  const page = await context.newPage();
  page.faults = [];
  page.on("pageerror", (error) => page.faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && page.faults.push(message.text()));
  page.on(
    "request",
    (request) =>
      /^(blob:)?http:\/\/127\.0\.0\.1:/.test(request.url()) ||
      page.faults.push(`requested ${request.url()}`),
  );
  return page;
}

/** Opens a view by a sign-in link. */
export async function open(browser, gateway, view, options) {
  const page = await newPage(browser, options);
  await page.goto(`${gateway.url}${view}#code=${(await gateway.api("/v1/pairings", {})).code}`);
  await page.getByRole("navigation", { name: "Main" }).waitFor();
  return page;
}

/** Nothing has gone wrong, nothing is too wide, and axe finds nothing serious. */
export async function assertSound(page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  // Describing each element that passes would take longer than the rules do.
  const violations = await page.evaluate(
    "axe.run({ preload: false, resultTypes: ['violations'] }).then((all) => all.violations)",
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    ),
    [],
  );
  assert.deepEqual(
    await page.$$eval("html, .page, .scroller, .dock", (boxes) =>
      boxes
        .filter((box) => box.scrollWidth > box.clientWidth)
        .map((box) => box.className || "html"),
    ),
    [],
  );
  assert.deepEqual(page.faults, []);
}
