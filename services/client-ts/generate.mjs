// Writes src/generated from the gateway's contract: its types, and the facts about each
// operation that the client needs at run time.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const gateway = new URL("../gateway/src/main/", import.meta.url);
const generated = new URL("src/generated/", import.meta.url);
const openapi = new URL("resources/dev/drover/gateway/face/http/openapi.json", gateway);

/**
 * @typedef {object} Operation
 * @property {{$ref?: string}[]} [parameters]
 * @property {Record<string, {content?: Record<string, unknown>}>} responses
 */

/** @param {Operation} operation */
function describe({ parameters = [], responses }) {
  const success = responses[200] ?? responses[201] ?? responses[202];
  const types = Object.keys(success?.content ?? {});
  const replies = { "application/json": "json", "application/octet-stream": "bytes" };
  const known = Object.entries(replies).find(([type]) => types.includes(type));
  return {
    keyed: parameters.some(({ $ref }) => $ref === "#/components/parameters/key"),
    reply: known?.[1] ?? (types.length > 0 ? "text" : "none"),
  };
}

/** @type {{paths: Record<string, Record<string, Operation>>}} */
const { paths } = JSON.parse(readFileSync(openapi, "utf8"));
const table = Object.entries(paths).flatMap(([path, operations]) =>
  Object.entries(operations).map(([method, each]) => [`${method} ${path}`, describe(each)]),
);

// The compiler would leave the output of a deleted source in the package.
rmSync(new URL("dist/", import.meta.url), { recursive: true, force: true });
mkdirSync(generated, { recursive: true });
copyFileSync(new URL("api.d.ts", gateway), new URL("api.ts", generated));
writeFileSync(
  new URL("operations.ts", generated),
  `export interface Operation { keyed: boolean; reply: "json" | "bytes" | "text" | "none" }
export const OPERATIONS: Record<string, Operation> = ${JSON.stringify(Object.fromEntries(table), null, 2)};
`,
);
