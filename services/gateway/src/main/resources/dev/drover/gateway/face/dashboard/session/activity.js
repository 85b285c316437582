import { ago, count, several, visible } from "../core/format.js";
import { channelCounts, channelLines } from "../terminal/open-channels.js";
import { el } from "../ui/dom.js";
import { contextGauge, contextPercent, isStale, limitGauge } from "../ui/gauges.js";
import { useClock } from "../ui/hooks.js";

/** The session's context, limits, background jobs, channels and grants: one line, which opens.
 * @param {{session: Session}} props */
export function Activity({ session }) {
  const { context, limits = [], jobs = [], grants = [] } = session;
  useClock();
  const used = limits.flatMap((limit) => (isStale(limit) ? [] : (limit.usedPercent ?? [])));
  const summary = [
    context &&
      `context ${context.windowTokens ? `${contextPercent(context)}% full` : `${count(context.usedTokens)} tokens`}`,
    limits.length > 0 &&
      (used.length > 0 ? `plan ${Math.round(Math.max(...used))}% used` : "plan limits"),
    jobs.length > 0 && several(jobs.length, "background job"),
    channelCounts(session),
    grants.length > 0 && `${grants.length} always allowed`,
  ].filter(Boolean);
  if (summary.length === 0) return null;
  return el(
    "details.activity",
    el("summary", summary.join(" · ")),
    el(
      "div",
      { tabIndex: 0, role: "region", "aria-label": "Activity" },
      context && contextGauge(context),
      limits.map(limitGauge),
      jobs.map(({ title, startedAt }) =>
        el(
          "p.lines",
          "In the background: ",
          el("code", visible(title)),
          el("span.muted", ` started ${ago(startedAt)}`),
        ),
      ),
      channelLines(session),
      grants.map((grant) => el("p.lines", "Always allowed: ", el("code", visible(grant)))),
      grants.length > 0 && el("p.muted", "Restarting the agent takes these back."),
    ),
  );
}
