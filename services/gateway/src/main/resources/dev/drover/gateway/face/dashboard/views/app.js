import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from "preact/hooks";
import { AccountPage } from "../account/account.js";
import { AutomationsPage } from "../automation/automations.js";
import { BatchesPage } from "../batch/batches.js";
import { token } from "../core/api.js";
import { batchOf, inboxOf, isDeleted, sessions } from "../core/cluster.js";
import { titleOf } from "../core/format.js";
import { place } from "../core/router.js";
import { stored, useSignal } from "../core/signal.js";
import { socket } from "../core/socket.js";
import { mayWork, me, signOut } from "../core/user.js";
import { SettingsPage } from "../settings/settings.js";
import { el, valueTo } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { empty, loading, page, problem, select, standingOf } from "../ui/parts.js";
import { AgentsPage } from "./agents.js";
import { AuthorizePage, asksToAuthorize } from "./authorize.js";
import { FleetPage } from "./fleet.js";
import { InboxPage } from "./inbox.js";
import { NewSessionPage } from "./new-session.js";
import { SessionPage, TABS } from "./session.js";
import { byNeed, SessionsPage } from "./sessions.js";
import { redeem, returnFromSignIn, SignInPage } from "./sign-in.js";

const SECTIONS = [
  { href: "/", label: "Sessions", symbol: "sessions", view: SessionsPage },
  { href: "/inbox", label: "Inbox", symbol: "inbox", view: InboxPage },
  { href: "/new", label: "New", symbol: "plus", view: NewSessionPage },
  { href: "/batches", label: "Batches", symbol: "batches", view: BatchesPage },
  {
    href: "/automations",
    label: "Automations",
    short: "Auto",
    symbol: "automations",
    view: AutomationsPage,
  },
  { href: "/agents", label: "Agents", symbol: "agents", view: AgentsPage },
  { href: "/fleet", label: "Fleet", symbol: "fleet", view: FleetPage },
  { href: "/settings", label: "Settings", symbol: "settings", view: SettingsPage },
];
/** A phone's bar has no room for it, so its link stands beside Sign out. */
const ACCOUNT = { href: "/account", label: "Account", symbol: "account", view: AccountPage };
const PAGES = [...SECTIONS, ACCOUNT];
const FOR_MEMBERS = ["/new", "/batches", "/automations"];
const THEMES = [
  { id: "light", label: "Light" },
  { id: "dark", label: "Dark" },
];
const RECENT = 12;

const theme = stored("theme");

/** Signs in by the link that the page was opened with, if there is one. */
export function App() {
  const { hash } = useSignal(place);
  const fragment = new URLSearchParams(asksToAuthorize(hash) ? "" : hash.slice(1));
  const code = fragment.get("code");
  const refusal = fragment.get("error");
  const signedIn = useSignal(token) !== "";
  const wasSignedIn = useRef(false);
  const [link, setLink] = useState(
    /** @type {{busy?: boolean, error?: Error}} */ ({
      busy: !!code,
      error: refusal ? new Error(`The sign-in failed. ${refusal}`) : undefined,
    }),
  );
  document.documentElement.dataset.theme = useSignal(theme);
  useEffect(() => socket.connect(), []);
  useEffect(() => {
    if (code || refusal) returnFromSignIn();
    if (!code) return;
    redeem(code).then(
      () => setLink({}),
      (error) => setLink({ error }),
    );
  }, [code]);
  if (link.busy) return el("main.gate", loading());
  wasSignedIn.current ||= signedIn;
  const ended = wasSignedIn.current;
  if (!signedIn) return el(SignInPage, { ended, error: ended ? undefined : link.error });
  return asksToAuthorize(hash) ? el(AuthorizePage, { hash }) : el(Shell);
}

function Shell() {
  const { pathname, searchParams } = useSignal(place);
  const user = useSignal(me);
  const [, id, tab = ""] = pathname.match(/^\/sessions\/([\w-]+)(?:\/(\w+))?$/) ?? [];
  const top = pathname.replace(/^(\/settings)\/.*|^(\/batches|\/automations)\/[\w-]+$/, "$1$2");
  const section = PAGES.find(({ href }) => href === top) ?? SECTIONS[0];
  const isForm = top === "/automations" && (searchParams.has("new") || searchParams.has("edit"));
  const view =
    id ?? (["/batches", "/automations"].includes(top) ? `${pathname} ${isForm}` : section.href);
  const main = useRef(/** @type {HTMLElement | null} */ (null));
  const first = useRef(true);
  const exists = id
    ? Object.hasOwn(TABS, tab)
    : section.href !== "/" || /^\/(sessions)?$/.test(pathname);
  // As after a real navigation, the keyboard goes on from the start of the new view.
  useLayoutEffect(() => {
    if (!first.current) main.current?.focus();
    first.current = false;
  }, [view]);
  return el(
    "div.shell",
    el("button.skip", { onClick: () => main.current?.focus() }, "Skip to content"),
    el(Navigation, { section: exists ? section.href : "", open: id }),
    el(
      "main",
      { ref: main, tabIndex: -1 },
      el(Offline),
      user
        ? el(
            Guarded,
            { key: `${user.user} ${user.role} ${view}` },
            !exists ? notFound(pathname) : id ? el(SessionPage, { id, tab }) : el(section.view),
          )
        : el("div.page", el("div.page-inner", loading())),
    ),
  );
}

/** @param {string} pathname */
const notFound = (pathname) =>
  page(
    "Page not found",
    null,
    empty(
      "There is nothing at this address",
      el("code.lines", pathname),
      el("a.button", { href: "/" }, "All sessions"),
    ),
  );

/** A fault in one view leaves the rest of the page working.
 * @param {{children?: View}} props */
function Guarded({ children }) {
  const [error, reset] = useErrorBoundary((failure) => console.error(failure));
  return error ? page("This view has failed", null, problem(error, reset)) : children;
}

function Offline() {
  return el(
    "div",
    { role: "status" },
    useSignal(socket.state) === "offline" &&
      el("p.offline", "Offline. Reconnecting, and nothing will be missed."),
  );
}

/** @param {{section: string, open?: string}} props */
function Navigation({ section, open }) {
  const all = useSignal(sessions);
  const waiting = inboxOf(all).length;
  const shown = open ? all?.get(open) : undefined;
  const name = shown ? titleOf(shown) : PAGES.find(({ href }) => href === section)?.label;
  document.title = `${waiting > 0 ? `(${waiting}) ` : ""}${name ?? "Page not found"} · Drover`;
  const recent = [...(all?.values() ?? [])]
    .filter((session) => session.state !== "stopped" && !isDeleted(session) && !batchOf(session))
    .sort(byNeed)
    .slice(0, RECENT);
  return el(
    "aside.side",
    el(
      "a.brand",
      { href: "/" },
      el("img", { src: "/assets/icon.svg", alt: "", width: 26, height: 26 }),
      "Drover",
    ),
    el(
      "nav.sections",
      { "aria-label": "Main" },
      SECTIONS.filter(({ href }) => !FOR_MEMBERS.includes(href) || mayWork()).map(
        ({ href, label, short, symbol }) =>
          el(
            "a",
            {
              href,

              "aria-current": href === section && !open ? "page" : undefined,
            },
            icon(symbol),
            short ? [el("span.full", label), el("span.short", short)] : label,
            href === "/inbox" &&
              waiting > 0 &&
              el("span.count", waiting, el("span.hidden", " waiting")),
          ),
      ),
    ),
    recent.length > 0 &&
      el(
        "nav.recent",
        { "aria-label": "Open sessions" },
        el("p.label", "Open sessions"),
        recent.map((session) =>
          el(
            "a",
            {
              key: session.id,
              href: `/sessions/${session.id}`,
              "aria-current": session.id === open ? "page" : undefined,
            },
            el("i.dot", { "data-state": standingOf(session).tone }),
            el("span.subject", titleOf(session)),
          ),
        ),
      ),
    el(
      "div.settings",
      { class: ["/settings", ACCOUNT.href].includes(section) ? "on-phone" : "" },
      el(
        "a",
        { href: ACCOUNT.href, "aria-current": section === ACCOUNT.href ? "page" : undefined },
        icon(ACCOUNT.symbol),
        el("span.nowrap", ACCOUNT.label),
        me.value &&
          me.value.user !== "admin" &&
          el("span.muted.subject", `${me.value.user} · ${me.value.role}`),
      ),
      select(
        {
          "aria-label": "Theme",
          value: useSignal(theme),
          onChange: valueTo((value) => theme.set(value)),
        },
        THEMES,
        "System",
      ),
      el(
        "button.quiet.small",
        {
          onClick: signOut,
        },
        "Sign out",
      ),
    ),
  );
}
