// Drives a task with the official MCP client, and prints what each step gave as one JSON object.
//   node mcp-client.mjs stdio DROVER_SCRIPT
//   node mcp-client.mjs http URL REPOSITORY    with the token in MCP_TOKEN
import { createRequire } from "node:module";

const require = createRequire(new URL("../../../../../.ci/package.json", import.meta.url));
const sdk = (path) => require(`@modelcontextprotocol/sdk/client/${path}.js`);
const [kind, target, path] = process.argv.slice(2);

const client = new (sdk("index").Client)({ name: "test", version: "1" });
const faults = [];
client.onerror = (error) => faults.push(error.message);
await client.connect(
  kind === "stdio"
    ? new (sdk("stdio").StdioClientTransport)({ command: target, args: ["mcp"], env: process.env })
    : new (sdk("streamableHttp").StreamableHTTPClientTransport)(new URL(target), {
        requestInit: { headers: { Authorization: `Bearer ${process.env.MCP_TOKEN}` } },
      }),
);

const call = (name, input) => client.callTool({ name, arguments: input });
const data = async (name, input) => (await call(name, input)).structuredContent;

await client.ping();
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
  JSON.stringify({ tools, agents, dispatched, activity, result, diff, tasks, refusal, faults }),
);
await client.close();
