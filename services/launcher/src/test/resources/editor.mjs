// An editor that a test works by stdin. All of its ACP is the official client's.
//
// It takes {ref, method, params}, which with no ref is a notification, and {reply, result}, which
// answers what it was asked. It prints what the client hands to it, and both sides of the wire.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import * as acp from "../../../../../.ci/node_modules/@agentclientprotocol/sdk/dist/v1/stable/acp.js";

const print = (fact) => console.log(JSON.stringify(fact));

const [program, ...words] = process.argv.slice(2);
const child = spawn(program, words, { stdio: ["pipe", "pipe", "inherit"] });
child.on("close", (code) => process.exit(code ?? 1));

/** A copy of the stream, each line of which is printed under the name. */
function tapped(stream, name) {
  createInterface(stream.pipe(new PassThrough())).on("line", (line) => print({ [name]: line }));
  return stream;
}

const toAgent = tapped(new PassThrough(), "sent");
toAgent.pipe(child.stdin);
const fromAgent = tapped(child.stdout, "received").pipe(new PassThrough());

const replies = new Map();
function ask({ requestId, method, params, signal }) {
  signal.addEventListener("abort", () => print({ withdrawn: requestId }));
  print({ asked: requestId, method, params });
  return new Promise((resolve) => replies.set(requestId, resolve));
}

const { agent } = acp
  .client({ name: "test-editor" })
  .onRequest(acp.methods.client.session.requestPermission, ask)
  .onRequest(acp.methods.client.elicitation.create, ask)
  .onNotification(acp.methods.client.session.update, ({ params }) => print(params))
  .connect(acp.ndJsonStream(Writable.toWeb(toAgent), Readable.toWeb(fromAgent)));

for await (const line of createInterface(process.stdin)) {
  const { ref, method, params, reply, result } = JSON.parse(line);
  if (reply !== undefined) {
    replies.get(reply)(result);
  } else if (ref === undefined) {
    agent.notify(method, params);
  } else {
    agent.request(method, params).then(
      (result) => print({ ref, result }),
      ({ code, message, data }) => print({ ref, error: { code, message, data } }),
    );
  }
}
toAgent.end();
