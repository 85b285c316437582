// The part of measure.mjs that times the list of a change of 2,000 files and a binary of 50 MB.
import { join } from "node:path";
import { open, until } from "./rig.mjs";

const FILES = 2000;
const RUNS = 5;

/** In the page: clicks, and gives the time until a frame with that many of the elements is drawn. */
async function untilDrawn(target, [selector, count]) {
  const began = performance.now();
  target.click();
  while (document.querySelectorAll(selector).length < count)
    await new Promise(requestAnimationFrame);
  await new Promise((painted) => setTimeout(painted));
  return Math.round(performance.now() - began);
}

/** Each run has a session of its own, so each figure is that of a first look. */
export async function measureReview(machine, server, browser) {
  for (let file = 0; file < FILES; file++)
    machine.write(
      `large/src/part${file % 40}/file${file}.js`,
      Array.from(
        { length: 100 },
        (_, line) => `export const value${line} = compute(${file});\n`,
      ).join(""),
    );
  machine.sh(
    "cd large; git init -qb main; git add .; git -c user.name=t -c user.email=t@example.com commit -qm first",
  );
  const times = {};
  for (let run = 0; run < RUNS; run++) {
    const [written, held] = ["written", "held"].map((name) => join(machine.home, `${name}${run}`));
    machine.sh(`mkfifo ${held}`);
    const { id } = await server.api("/v1/sessions", {
      agent: "shell",
      workspace: { kind: "worktree", path: join(machine.home, "large") },
      prompt: `sed -i s/value50/changed/ src/*/*; head -c 50000000 /dev/urandom >big.bin; touch ${written}; cat ${held}`,
    });
    const view = `/sessions/${id}`;
    const reaches = (state) => until(async () => (await server.api(`/v1${view}`)).state === state);
    const page = await open(browser, server, view);
    const note = (name, millis) => {
      times[name] = [...(times[name] ?? []), millis];
    };
    async function time(name, link) {
      const everyFile = ["[role=treeitem][data-status]", FILES + 1];
      note(
        `lists ${name}`,
        await page.getByRole("link", { name: link, exact: true }).evaluate(untilDrawn, everyFile),
      );
      const last = page.locator("[role=treeitem]", { hasText: "file999.js" });
      note(`opens one file ${name}`, await last.evaluate(untilDrawn, [".diff-line.added", 1]));
      await page.getByRole("link", { name: "Conversation", exact: true }).click();
    }

    await until(() => machine.sh(`test -e ${written} && echo yes || true`));
    await time("during the turn", "Changes");
    machine.sh(`echo done >${held}`);
    await reaches("idle");
    await time("for the turn alone", "What it changed");
    await server.api(`/v1${view}/stop`, {});
    await reaches("stopped");
    // The last thing that a stop does is to take the worktree off the repository's list.
    await until(() => !machine.sh("git -C large worktree list").includes(id));
    await time("once the session has stopped", "Changes");
    await page.context().close();
  }
  console.log(`A change of ${FILES} files and a binary of 50 MB, from the click`);
  for (const [name, millis] of Object.entries(times))
    console.log(`${name}: ${millis.join(", ")} ms`);
}
