// MCP's conformance kit has no option for a token. Loaded with `node --import`, this file adds the
// token in MCP_TOKEN to each of the kit's requests, and changes nothing else about them.
import { subscribe } from "node:diagnostics_channel";

const authorization = `Bearer ${process.env.MCP_TOKEN}`;

subscribe("undici:request:create", ({ request }) =>
  request.addHeader("Authorization", authorization),
);
subscribe("http.client.request.created", ({ request }) =>
  request.setHeader("Authorization", authorization),
);
