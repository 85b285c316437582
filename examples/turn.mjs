#!/usr/bin/env node
// Runs one turn in a scratch directory, prints the agent's messages, and asks its approvals on stdin.
// It reads DROVER_URL and DROVER_TOKEN. A gateway may restart at any point.
//
//   node examples/turn.mjs demo hello
import { createInterface } from "node:readline";
import { Drover, DroverError } from "@drover/client";

const { DROVER_URL: url, DROVER_TOKEN: token } = process.env;
const [agent, prompt] = process.argv.slice(2);
if (!agent || !prompt || !token) {
  console.error("Set DROVER_TOKEN, and give an agent and a prompt.");
  process.exit(2);
}
const stdin = createInterface({ input: process.stdin });
const replies = stdin[Symbol.asyncIterator]();

/** @param {string} text An agent's, whose control characters must not reach the terminal. */
function print(text) {
  console.log(text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD"));
}

/**
 * @param {import("@drover/client").Interaction} asked
 * @returns {Promise<import("@drover/client").Answer>}
 */
async function decide(asked) {
  if (asked.kind === "question") return { decision: "deny", message: "Decide this yourself." };
  print(`Allow ${asked.title}? [y/N]`);
  const { value: reply = "no" } = await replies.next();
  return { decision: /^y(es)?$/i.test(reply.trim()) ? "allow" : "deny" };
}

try {
  const drover = new Drover({ url, token });
  const { id: session } = await drover.post("/v1/sessions", { body: { agent } });
  const result = await drover.run(session, prompt, {
    async onEvent(event) {
      if (event.type === "message.completed") {
        print((await drover.wholeData(event)).text);
      } else if (event.type === "interaction.requested") {
        await drover.answer(session, event.data.id, await decide(event.data));
      }
    },
  });
  await drover.post("/v1/sessions/{session}/stop", { path: { session } });
  print(result.error?.message ?? result.status);
  process.exitCode = result.status === "succeeded" ? 0 : 1;
} catch (error) {
  if (!(error instanceof DroverError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
} finally {
  stdin.close();
}
