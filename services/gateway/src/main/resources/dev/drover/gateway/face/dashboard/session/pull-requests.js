// A session's pull requests, and how following each stands.
import { get, path, remove } from "../core/api.js";
import { visible } from "../core/format.js";
import { controls } from "../core/user.js";
import { Confirm } from "../settings/confirm.js";
import { el } from "../ui/dom.js";
import { outsideLink } from "../ui/links.js";
import { badge, problem } from "../ui/parts.js";
import { usePolling } from "../ui/polling.js";
import { isWorking } from "./live.js";
import { canPublish } from "./publish.js";

/** @typedef {Api["PullRequest"]} PullRequest */

/** As `PullRequestView.MAX_ROUNDS` has it. */
const MAX_ROUNDS = 10;
const TONES = { open: "running", merged: "parked", closed: "" };

/** Read again after each event of a session that rests, and all the time while one is followed.
 * @param {Session} session
 * @returns {import("../ui/hooks.js").Resource<PullRequest[]>} */
export const usePullRequests = (session) =>
  usePolling(
    session.id,
    async (unwanted) =>
      canPublish(session)
        ? (await get(path`/v1/sessions/${session.id}/pull-requests`, unwanted)).pullRequests
        : [],
    {
      version: isWorking(session) || session.lastSeq,
      goesOn: (/** @type {PullRequest[] | undefined} */ all) => !!all?.some((one) => one.followed),
    },
  );

/** @param {Session} session
 * @param {ReturnType<typeof usePullRequests>} listed */
export const pullRequestLines = (session, { data = [], error, reload }) =>
  data.length > 0 &&
  el(
    "section.pull-requests",
    { "aria-label": "Pull requests" },
    data.map((pullRequest) => line(session, pullRequest, reload)),
    problem(error, reload),
  );

/** @param {Session} session
 * @param {PullRequest} pullRequest
 * @param {() => void} reload */
function line(session, pullRequest, reload) {
  const { url, number, base, state, followed, rounds, waitsFor, endReason } = pullRequest;
  const facts = [
    `into ${base}`,
    followed && "followed",
    (followed || rounds > 0) && `${rounds} of ${MAX_ROUNDS} rounds`,
    followed ? waitsFor : endReason,
  ];
  const route = path`/v1/sessions/${session.id}/pull-requests/${number}/follow`;
  return el(
    "div.row",
    { key: url },
    el("strong", outsideLink(url, `Pull request #${number}`)),
    badge(TONES[state], state),
    el(
      "p.facts",
      { role: "status" },
      facts.map((fact) => fact && el("span", visible(fact))),
    ),
    followed &&
      controls(session) &&
      el(
        Confirm,
        {
          verb: "Stop following",
          object: `pull request #${number}`,
          harmless: true,
          act: () => remove(route).then(reload),
        },
        el("p", "It stays open. Its checks, reviews and conflicts no longer go to the agent."),
      ),
  );
}
