// The Settings section: its tabs, and who may open each.
import { useLayoutEffect, useRef } from "preact/hooks";
import { navigate, place } from "../core/router.js";
import { useSignal } from "../core/signal.js";
import { isAdmin, mayWork, me } from "../core/user.js";
import { el } from "../ui/dom.js";
import { empty, loading, page } from "../ui/parts.js";
import { AuditTab } from "./audit.js";
import { GitTab } from "./git-credentials.js";
import { PoliciesTab } from "./policies.js";
import { ProjectsTab } from "./projects.js";
import { SecretsTab } from "./secrets.js";
import { ShownOnce } from "./shown-once.js";
import { TeamsTab } from "./teams.js";
import { TokensTab } from "./tokens.js";
import { UsageTab } from "./usage.js";
import { UsersTab } from "./users.js";
import { WebhooksTab } from "./webhooks.js";

const EVERYONE = { who: "users", may: () => true };
const MEMBERS = { who: "members and admins", may: mayWork };
const ADMINS = { who: "admins", may: isAdmin };

/** @type {{name: string, label: string, shows?: string, view: import("preact").ComponentType<{id: string}>, readers: typeof EVERYONE}[]} */
const TABS = [
  { name: "projects", label: "Projects", view: ProjectsTab, readers: MEMBERS },
  { name: "policies", label: "Policies", view: PoliciesTab, readers: EVERYONE },
  { name: "secrets", label: "Secrets", view: SecretsTab, readers: ADMINS },
  {
    name: "git",
    label: "Git",
    shows: "shared git credentials",
    view: GitTab,
    readers: ADMINS,
  },
  { name: "teams", label: "Teams", view: TeamsTab, readers: ADMINS },
  { name: "users", label: "Users", view: UsersTab, readers: ADMINS },
  { name: "tokens", label: "Tokens", view: TokensTab, readers: EVERYONE },
  { name: "webhooks", label: "Webhooks", view: WebhooksTab, readers: ADMINS },
  { name: "usage", label: "Usage", view: UsageTab, readers: EVERYONE },
  { name: "audit", label: "Audit", shows: "the audit trail", view: AuditTab, readers: ADMINS },
];

export function SettingsPage() {
  const { pathname, searchParams } = useSignal(place);
  const role = me.value?.role;
  const [, , name = "", id = ""] = pathname.split("/");
  const offered = TABS.filter(({ readers }) => readers.may());
  const tab = TABS.find((each) => each.name === name);
  const view = [name, id, searchParams.has("new"), searchParams.has("edit")].join();
  const content = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => {
    if (!name) navigate(`/settings/${offered[0].name}`, { replace: true });
    content.current?.closest(".page")?.scrollTo(0, 0);
    // The link or button that led here is gone, and the keyboard goes on from the new view.
    if (document.activeElement === document.body) content.current?.focus({ preventScroll: true });
  }, [view, searchParams.get("cursor")]);
  if (!name) return page("Settings", null, loading());
  return page(
    "Settings",
    null,
    el(
      "nav.tabs.settings-tabs",
      { "aria-label": "Settings" },
      offered.map((each) =>
        el(
          "a",
          { href: `/settings/${each.name}`, "aria-current": each === tab ? "page" : undefined },
          each.label,
        ),
      ),
    ),
    el(
      "div.stack.settings-view",
      { key: view, ref: content, tabIndex: -1 },
      el(ShownOnce, { tab: name }),
      !tab
        ? empty("There is no such page in Settings", el("p", "Choose one of the tabs above."))
        : tab.readers.may()
          ? el(tab.view, { id })
          : empty(
              `Only ${tab.readers.who} can see ${tab.shows ?? name}`,
              el("p", `Your role is ${role}.`),
            ),
    ),
  );
}
