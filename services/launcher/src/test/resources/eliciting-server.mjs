// An MCP server on stdio. Its tool `form` asks for a form, and `page` asks to open a URL.
// Each returns the answer that it got.
import { createInterface } from "node:readline";

const REQUESTS = {
  form: {
    message: "Where to?",
    requestedSchema: {
      type: "object",
      required: ["region"],
      properties: {
        count: { type: "integer", minimum: 1 },
        region: { type: "string", oneOf: [{ const: "eu", title: "Europe" }] },
      },
    },
  },
  page: { mode: "url", message: "Sign in", url: "https://example.com/in", elicitationId: "1" },
};
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

let call;
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "eliciting", version: "1" };
    const { protocolVersion } = params;
    send({ id, result: { protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    const tools = Object.keys(REQUESTS).map((name) => ({ name, inputSchema: { type: "object" } }));
    send({ id, result: { tools } });
  } else if (method === "tools/call") {
    call = id;
    send({ id: "elicitation", method: "elicitation/create", params: REQUESTS[params.name] });
  } else if (id === "elicitation") {
    send({ id: call, result: { content: [{ type: "text", text: JSON.stringify(result) }] } });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "Method not found" } });
  }
}
