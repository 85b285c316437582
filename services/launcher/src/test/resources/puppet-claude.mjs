// Speaks Claude Code's protocol, and does only what it is told, when it is told. A cue is a file in
// ../cues, whose name ends with one of the actions below, and whose text is the action's.
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";

const model = process.argv.find((word) => word.startsWith("--model="))?.split("=")[1] ?? "small";
const send = (message) => console.log(JSON.stringify(message));
const assistant = (block) => send({ type: "assistant", message: { content: [block] } });
let running = false;
let said = "";
let calls = 0;

function finishMessage() {
  if (said) assistant({ type: "text", text: said });
  said = "";
}

function finishTurn(result) {
  running = false;
  send({ type: "result", ...result });
}

const actions = {
  say(text) {
    said += text;
    const delta = { type: "text_delta", text };
    send({ type: "stream_event", event: { type: "content_block_delta", delta } });
  },
  ask(content) {
    finishMessage();
    const id = `call-${++calls}`;
    const input = { file_path: "a.txt", content };
    assistant({ type: "tool_use", id, name: "Write", input });
    const request = { subtype: "can_use_tool", tool_name: "Write", tool_use_id: id, input };
    send({ type: "control_request", request_id: id, request });
  },
  end(text) {
    if (text) actions.say(text);
    finishMessage();
    finishTurn({ subtype: "success", result: text });
  },
  crash: () => process.kill(process.pid, "SIGKILL"),
};

setInterval(() => {
  const cues = readdirSync("../cues").filter((name) => /^\d+\.[a-z]+$/.test(name));
  const [next] = cues.sort();
  if (running && next) {
    const text = readFileSync(`../cues/${next}`, "utf8");
    rmSync(`../cues/${next}`);
    actions[next.split(".")[1]](text);
  }
}, 15).unref();

for await (const line of createInterface(process.stdin)) {
  const message = JSON.parse(line);
  if (message.type === "user" && !running) {
    running = true;
    send({ type: "system", subtype: "init", model, slash_commands: ["review", "compact"] });
  } else if (message.type === "user") {
    actions.say(" I see");
  } else if (message.request?.subtype === "interrupt") {
    finishMessage();
    finishTurn({ subtype: "error_during_execution", is_error: true });
  } else if (message.type === "control_response") {
    const result = { type: "tool_result", tool_use_id: message.response.request_id, content: "" };
    send({ type: "user", message: { content: [result] } });
  }
}
