#!/usr/bin/env node
// Rewrites docs/dashboard.png. The dashboard and the server are real, and the agents play a script.
import { join } from "node:path";
import { chromium, Machine, open, ROOT, until, withMock } from "./rig.mjs";

const text = (sessionUpdate, text, more) => ({
  update: { sessionUpdate, content: { type: "text", text }, ...more },
});
const tool = (toolCallId, name, kind, title, content) => ({
  update: {
    sessionUpdate: "tool_call",
    toolCallId,
    name,
    kind,
    title,
    status: "completed",
    content,
  },
});
const plan = Object.entries({
  "Find where the delay is worked out": "completed",
  "Cap it, and add jitter": "completed",
  "Run the tests": "in_progress",
});
const STEPS = [
  text("agent_thought_chunk", "The delay doubles with no upper bound."),
  tool("1", "Read", "read", "src/retry.js"),
  text(
    "agent_message_chunk",
    "The delay doubles **without a limit**, so the tenth retry waits over eight minutes. I will cap it, and add jitter so that clients do not all come back at once.",
    { _meta: { usage: { inputTokens: 18_200, outputTokens: 640, totalTokens: 18_840 } } },
  ),
  tool("2", "Edit", "edit", "src/retry.js", [
    {
      type: "diff",
      path: "src/retry.js",
      oldText: "export function delay(attempt) {\n  return 500 * 2 ** attempt;\n}\n",
      newText:
        "export function delay(attempt) {\n  const ceiling = Math.min(30_000, 500 * 2 ** attempt);\n  return ceiling * (0.5 + Math.random() / 2);\n}\n",
    },
  ]),
  {
    update: {
      sessionUpdate: "plan",
      entries: plan.map(([content, status]) => ({ content, status })),
    },
  },
  {
    ask: {
      toolCallId: "3",
      name: "Shell",
      kind: "execute",
      rawInput: { command: "npm test -- retry" },
    },
  },
];

const machine = new Machine(
  withMock(
    `  scripted: {protocol: acp, command: [node, ${JSON.stringify(join(import.meta.dirname, "player.mjs"))}], env: {PLAY: "\${HOME}/play.json"}}`,
  ),
);
const browser = await chromium("chromium");
try {
  machine.write("play.json", JSON.stringify(STEPS));
  const server = await machine.start("serve");
  const start = (agent, title, prompt) => server.api("/v1/sessions", { agent, title, prompt });
  await server.api(`/v1/sessions/${(await start("mock", "Upgrade the build")).id}/park`, {});
  await start("mock", "Explain the cache", "hello");
  await start("mock", "Find the flaky test", "SPEND");
  const { id } = await start(
    "scripted",
    "Cap the retry delay",
    "Retries hang for minutes after an outage. Find out why, and fix it.",
  );
  await until(async () => (await server.api(`/v1/sessions/${id}`)).state === "waiting");
  const page = await open(browser, server, `/sessions/${id}`, {
    viewport: { width: 1200, height: 1000 },
    deviceScaleFactor: 1.5,
  });
  await page.getByText("Run the tests").waitFor();
  // A new request takes no click at first.
  await page.getByRole("button", { name: "Allow", exact: true }).click({ trial: true });
  await page.screenshot({ path: join(ROOT, "docs/dashboard.png") });
} finally {
  await browser.close();
  await machine.close();
}
