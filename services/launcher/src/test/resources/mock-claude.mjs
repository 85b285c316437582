// Speaks enough of Claude Code's protocol to do what the demo agent cannot. The prompt
// names the script; any other is repeated, with the settings and the number of images.
import { createInterface } from "node:readline";

const flag = (name) => process.argv.find((word) => word.startsWith(`--${name}=`))?.split("=")[1];
const send = (message) => console.log(JSON.stringify(message));
const assistant = (block) => send({ type: "assistant", message: { content: [block] } });
const input = createInterface(process.stdin)[Symbol.asyncIterator]();
const read = async () => JSON.parse((await input.next()).value ?? process.exit());
const textOf = (user) => user.message.content[0].text;

function tool(name, input, content, details) {
  assistant({ type: "tool_use", id: name, name, input });
  const result = { type: "tool_result", tool_use_id: name, content };
  send({ type: "user", message: { content: [result] }, tool_use_result: details });
}

const question = (question, labels, multiSelect) => ({
  question,
  options: labels.map((label) => ({ label })),
  multiSelect,
});

const scripts = {
  WORK() {
    const structuredPatch = [
      { oldStart: 1, oldLines: 2, newStart: 1, newLines: 2, lines: [" a", "-b", "+c"] },
    ];
    tool("Edit", { file_path: "a.txt" }, "", { filePath: "a.txt", structuredPatch });
    tool("Bash", { command: "cat a.md" }, "```\ncode\n```\n", {});
    return "Worked.";
  },
  async ASK() {
    const questions = [
      question("Which colour?", ["red", "blue"], false),
      question("Which sizes?", ["S", "M", "L"], true),
    ];
    const request = { subtype: "can_use_tool", tool_name: "AskUserQuestion", input: { questions } };
    send({ type: "control_request", request_id: "q", request });
    return JSON.stringify((await read()).response.response.updatedInput?.answers ?? "no answer");
  },
  async WAIT() {
    assistant({ type: "text", text: "Waiting." });
    return `Steered: ${textOf(await read())}`;
  },
};

for (;;) {
  const user = await read();
  const prompt = textOf(user);
  const permissionMode = flag("permission-mode");
  const model = flag("model") ?? "mock-small";
  send({ type: "system", subtype: "init", model, permissionMode, slash_commands: ["review"] });
  if (prompt === "FAIL") {
    send({ type: "result", subtype: "success", is_error: true, result: "The model is down." });
    continue;
  }
  const images = user.message.content.length - 1;
  const text =
    (await scripts[prompt]?.()) ?? `${model}, ${permissionMode}, ${images} image(s): ${prompt}`;
  assistant({ type: "text", text });
  const usage = { input_tokens: 100, output_tokens: 10 };
  send({ type: "result", subtype: "success", result: text, usage });
}
