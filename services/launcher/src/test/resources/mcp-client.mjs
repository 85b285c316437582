// Drives a task with the official MCP client, and prints what each step gave as one JSON object.
//   node mcp-client.mjs SDK REVISION stdio DROVER_SCRIPT
//   node mcp-client.mjs SDK REVISION http URL REPOSITORY    with the token in MCP_TOKEN
// SDK is 1 or 2, the client's major version. The first always asks for 2025-11-25.
import { createRequire } from "node:module";

const require = createRequire(new URL("../../../../../.ci/package.json", import.meta.url));
const [major, wanted, kind, target, path] = process.argv.slice(2);
const modules =
  major === "1"
    ? ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"]
    : ["client", "client/stdio"];
const sdk = Object.assign({}, ...modules.map((name) => require(`@modelcontextprotocol/${name}`)));
const hasHandshake = wanted < "2026";

const client = new sdk.Client(
  { name: "test", version: "1" },
  hasHandshake
    ? { supportedProtocolVersions: [wanted] }
    : { versionNegotiation: { mode: { pin: wanted } } },
);
const faults = [];
client.onerror = (error) => faults.push(error.message);
const transport =
  kind === "stdio"
    ? new sdk.StdioClientTransport({ command: target, args: ["mcp"], env: process.env })
    : new sdk.StreamableHTTPClientTransport(new URL(target), {
        requestInit: { headers: { Authorization: `Bearer ${process.env.MCP_TOKEN}` } },
      });
// Both versions of the client tell their transport which revision was agreed.
let revision;
const setProtocolVersion = transport.setProtocolVersion?.bind(transport);
transport.setProtocolVersion = (agreed) => {
  revision = agreed;
  setProtocolVersion?.(agreed);
};
await client.connect(transport);

const call = (name, input) => client.callTool({ name, arguments: input });
const data = async (name, input) => (await call(name, input)).structuredContent;

if (hasHandshake) await client.ping();
const server = client.getServerVersion().name;
const tools = (await client.listTools()).tools.map(({ name }) => name);
const { agents } = await data("list_agents");
const dispatched = await data("dispatch_task", {
  agent: "demo",
  prompt: `naïve 🚀 over ${kind}`,
  workspace: "worktree",
  path,
  approvals: "allow",
  waitSeconds: 0,
});
const task = dispatched.id;
const activity = [];
for (let step = {}; !step.done || step.more; ) {
  step = await data("follow_task", { task, after: step.cursor, waitSeconds: 1 });
  activity.push(...step.activity);
}
const result = await data("get_result", { task });
const diff = (await call("get_diff", { task })).content[0].text;
const { tasks } = await data("list_tasks");
const refusal = await call("dispatch_task", { agent: "dmeo", prompt: "hello" });

console.log(
  JSON.stringify({
    revision,
    server,
    tools,
    agents,
    dispatched,
    activity,
    result,
    diff,
    tasks,
    refusal,
    faults,
  }),
);
await client.close();
