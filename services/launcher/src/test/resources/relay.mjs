// Passes connections on: node relay.mjs FROM TO. Each is a port on loopback, or a Unix socket's path.
// A path is seen from every network namespace, so two of these join one port of two namespaces.
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [from, to] = process.argv
  .slice(2)
  .map((end) => (/^\d+$/.test(end) ? { host: "127.0.0.1", port: Number(end) } : { path: end }));

createServer((near) => pipeline(near, connect(to), near, () => {})).listen(from, () =>
  console.log("relaying"),
);
