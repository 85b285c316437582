// Tells of new approvals while the page is out of sight, if the user has asked for that.
import { inboxOf, sessions } from "./cluster.js";
import { titleOf, visible } from "./format.js";
import { stored } from "./signal.js";

const WORKER = "/assets/notifier.js";

export const notifying = stored("notify");

/** A browser offers them only over HTTPS, or on localhost. */
export const canNotify = "Notification" in window && "serviceWorker" in navigator;

/** @type {Set<string> | null} */
let seen = null;
/** @type {Promise<ServiceWorkerRegistration> | undefined} */
let registration;

export async function startNotifying() {
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("The browser has refused. Allow notifications in this site's settings.");
  await notifier();
  notifying.set("on");
}

function notifier() {
  // @ts-expect-error Not every browser has Trusted Types.
  const policies = window.trustedTypes;
  registration ??= navigator.serviceWorker.register(
    policies?.createPolicy("notifier", { createScriptURL: () => WORKER }).createScriptURL("") ??
      WORKER,
  );
  return registration;
}

sessions.listen(() => {
  const open = inboxOf(sessions.value);
  const fresh = open.filter(({ interaction }) => seen && !seen.has(interaction.id));
  seen = sessions.value && new Set(open.map(({ interaction }) => interaction.id));
  if (
    !notifying.value ||
    !canNotify ||
    Notification.permission !== "granted" ||
    document.hasFocus()
  )
    return;
  for (const { session, interaction } of fresh.slice(0, 3)) {
    // With its id as the tag, several tabs show it once.
    const details = {
      body: visible(interaction.title).slice(0, 200),
      tag: interaction.id,
      data: `/sessions/${session.id}`,
    };
    notifier()
      .then((worker) => worker.showNotification(titleOf(session), details))
      .catch(() => {});
  }
});
