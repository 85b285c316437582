// An ACP agent that plays the steps in a JSON file, which PLAY or else the prompt names.
// A step is {update}, {ask: toolCall, options: further ones}, {run: command},
// {messages: how many, everyMillis}, or {count: [from, to], everyMillis}.
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const OPTIONS = [
  { optionId: "yes", kind: "allow_once", name: "Yes" },
  { optionId: "no", kind: "reject_once", name: "No" },
];
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (update) => send({ method: "session/update", params: { sessionId: "s", update } });
const say = (text, messageId) =>
  update({ sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text } });
let answered;
let cancelled;

async function play(steps) {
  cancelled = false;
  for (const step of steps) {
    if (step.update) update(step.update);
    if (step.run) execSync(step.run);
    if (step.ask) {
      send({
        id: "ask",
        method: "session/request_permission",
        params: {
          sessionId: "s",
          toolCall: step.ask,
          options: [...OPTIONS, ...(step.options ?? [])],
        },
      });
      await new Promise((resolve) => {
        answered = resolve;
      });
    }
    for (let number = 1; number <= step.messages && !cancelled; number++) {
      say(`line ${number}`, `m${number}`);
      await sleep(step.everyMillis ?? 1);
    }
    for (let number = step.count?.[0]; number <= step.count?.[1]; number++) {
      say(`${number} `);
      await sleep(step.everyMillis);
    }
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") send({ id, result: { protocolVersion: 1 } });
  else if (method === "session/new") send({ id, result: { sessionId: "s" } });
  else if (method === "session/prompt")
    play(JSON.parse(readFileSync(process.env.PLAY ?? params.prompt[0].text))).then(() =>
      send({ id, result: { stopReason: cancelled ? "cancelled" : "end_turn" } }),
    );
  else if (method === "session/cancel") cancelled = true;
  else if (id === "ask") answered();
}
