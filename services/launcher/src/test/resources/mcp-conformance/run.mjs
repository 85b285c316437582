// Runs MCP's official conformance kit on a gateway, and holds the results to scenarios.json.
//   node run.mjs http://127.0.0.1:PORT/mcp    with the token in MCP_TOKEN
// The kit's own --expected-failures would accept a scenario that was skipped or never ran.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** @typedef {{id: string, status: string, errorMessage?: string}} Check */

const here = import.meta.dirname;
const kit = join(here, "../../../../../../.ci/node_modules/.bin/conformance");
const addToken = new URL("add-token.mjs", import.meta.url).href;
/** @type {{mustPass: Record<string, string[]>, leftOut: Record<string, string[]>}} */
const listed = JSON.parse(readFileSync(join(here, "scenarios.json"), "utf8"));
/** Whole scenarios, and single checks as SCENARIO:CHECK. */
const leftOut = new Set(Object.values(listed.leftOut).flat());

/**
 * The kit's exit code says nothing here, as the scenarios that are left out fail.
 * @param {string[]} args
 */
function runKit(...args) {
  const run = spawnSync(process.execPath, ["--import", addToken, kit, ...args], {
    encoding: "utf8",
  });
  if (!run.stdout) throw new Error(`The kit did not start: ${run.error ?? run.stderr}`);
  return run.stdout;
}

/**
 * @param {string} url
 * @param {string} revision
 * @returns {Map<string, Check[]>} the checks of each scenario that ran
 */
function resultsOf(url, revision) {
  const out = mkdtempSync(join(tmpdir(), "mcp-conformance-"));
  try {
    runKit("server", "--url", url, "--suite", "all", "--spec-version", revision, "-o", out);
    return new Map(
      readdirSync(out).map((folder) => [
        folder.replace(/^server-(.*)-\d{4}-\d\d-\d\dT.*$/, "$1"),
        JSON.parse(readFileSync(join(out, folder, "checks.json"), "utf8")),
      ]),
    );
  } finally {
    rmSync(out, { recursive: true });
  }
}

/**
 * @param {string} scenario
 * @param {Check[]} checks
 */
function counted(scenario, checks) {
  return checks.filter(({ id, status }) => status !== "INFO" && !leftOut.has(`${scenario}:${id}`));
}

/**
 * A warning or a skipped check is a fault too. Nearly every scenario gets the check of the wire's
 * schema, so that check alone does not show that a scenario ran.
 * @param {Check[]} checks
 */
function faultsIn(checks) {
  if (checks.every(({ id }) => id === "wire-schema-valid")) return ["did not run"];
  return checks
    .filter(({ status }) => status !== "SUCCESS")
    .map(({ id, status, errorMessage }) => `${id}: ${status} ${errorMessage ?? ""}`);
}

/** Makes a new release of the kit fail until each of its scenarios has been decided on. */
function faultsInTheList() {
  const known = [...runKit("list", "--server").matchAll(/^ +- (\S+)/gm)].map((match) => match[1]);
  const named = [...Object.values(listed.mustPass).flat(), ...leftOut].map(
    (name) => name.split(":")[0],
  );
  return [
    ...known
      .filter((name) => !named.includes(name))
      .map((name) => `${name} is not in scenarios.json`),
    ...named.filter((name) => !known.includes(name)).map((name) => `${name} is not in the kit`),
  ];
}

const faults = faultsInTheList();
for (const [revision, scenarios] of Object.entries(listed.mustPass)) {
  const results = resultsOf(process.argv[2], revision);
  for (const scenario of scenarios) {
    const checks = counted(scenario, results.get(scenario) ?? []);
    const found = faultsIn(checks);
    if (found.length === 0) console.log(`${revision} ${scenario}: ${checks.length} checks passed`);
    faults.push(...found.map((fault) => `${revision} ${scenario}: ${fault}`));
  }
  for (const scenario of results.keys()) {
    if (!scenarios.includes(scenario) && !leftOut.has(scenario)) {
      faults.push(`${revision} ${scenario}: is listed only for another revision`);
    }
  }
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length === 0 ? 0 : 1;
