// Makes the form's fields into a request for a batch, and the request's refusal into the form's words. Pure.
import { budgetOf } from "../session/budget.js";
import { pullRequestOf } from "../session/pull-request-fields.js";
import { takeVerify } from "../session/verify.js";

/** A repository, and where it stands in the pasted text. `line` counts from 1.
 * @typedef {{url: string, line: number, start: number}} Repository */

/** One to a line. A `#` begins a comment at the start of a line, or after a space.
 * @param {string} text of a text area, whose lines end in a line feed whatever was pasted
 * @returns {Repository[]} */
export function repositoriesIn(text) {
  let next = 0;
  return text.split("\n").flatMap((typed, index) => {
    const start = next;
    next += typed.length + 1;
    const url = typed.replace(/(^|\s)#.*/, "").trim();
    return url ? { url, line: index + 1, start: start + typed.indexOf(url) } : [];
  });
}

/** @param {Record<string, string>} values
 * @param {{repos: Repository[], agents: string[], from?: Api["BatchOrigin"]}} lists */
export function requestOf(values, { repos, agents, from }) {
  const [verify, others] = takeVerify(values);
  const {
    prompt,
    title,
    approvals,
    project,
    team,
    ref,
    setup,
    concurrency,
    trial,
    branch,
    message,
  } = others;
  if (!prompt?.trim()) throw new Error("Write a prompt.");
  if (values.repos?.trim() && repos.length === 0)
    throw new Error("Every line under Repositories is a comment.");
  if (agents.length < (repos.length > 0 ? 1 : 2))
    throw new Error(
      repos.length > 0 || from
        ? `Choose at least ${from ? "two agents or models" : "one agent"}.`
        : "List the repositories of a batch, or choose at least two agents for a race.",
    );
  const budget = budgetOf(others);
  return {
    task: {
      payload: { prompt: prompt.replaceAll("\r\n", "\n") },
      approvals,
      project,
      team,
      verify,
      workspace: ref || setup ? { ref, setup } : undefined,
    },
    repos: repos.length > 0 ? repos.map(({ url }) => url) : undefined,
    agents,
    from,
    title,
    concurrency: concurrency && Number(concurrency),
    trial: trial && Number(trial),
    budget: Object.values(budget).some((limit) => limit !== undefined) ? budget : undefined,
    publish: branch && { branch, message, pullRequest: pullRequestOf(others) },
  };
}

/** The gateway names an entry by its place in a list, and the form by its line or its name.
 * @param {string} message
 * @param {{repos: Repository[], agents: string[]}} lists
 * @returns {{message: string, culprit?: Repository}} */
export const inTheFormsWords = (message, { repos, agents }) => ({
  culprit: repos[Number(message.match(/^repos\[(\d+)\]/)?.[1])],
  message: message.replace(/\b(repos|agents)\[(\d+)\]/g, (place, list, index, at) => {
    if (list === "agents") return agents[index] ?? place;
    return repos[index] ? `${at === 0 ? "Line" : "line"} ${repos[index].line}` : place;
  }),
});
