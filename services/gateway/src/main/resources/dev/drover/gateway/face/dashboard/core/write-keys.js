// The idempotency keys of the writes whose outcome the page has not heard. Whoever repeats such a
// write gets the same key, also after a reload, so the gateway does it once.

const ITEM = "drover.writes";
const MAX_KEYS = 100;

/** A second one of these would add a second thing, so its key lasts as long as the gateway's. */
const ADDS = /\/(sessions|prompts|fork|publish|tasks|batches|tokens|webhooks|run)$/;
const ADDING_MILLIS = 24 * 3_600_000;
/** Any other write sets a state, which a person may soon want to set again, as with Park. */
const SETTING_MILLIS = 5 * 60_000;

/** These bodies hold no secret but in the field `secret`. Others may, and even a checksum could give
 * it away. The gateway tells those apart, by refusing a key that it has seen with another body. */
const PLAIN_BODY = /^\/v1\/(sessions|tasks|batches|tokens|webhooks)(?!.*\/interactions\/)/;

/** @typedef {{key: string, route: string, intent: string, until: number}} OpenWrite */

export const randomId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The key for this write. `isRetry` says that an earlier try may have taken effect.
 * @param {string} method
 * @param {string} route
 * @param {object} [body]
 * @param {string} [draft] tells apart two writes that only happen to be alike */
export function beginWrite(method, route, body, draft = "") {
  const plain = PLAIN_BODY.test(route) ? { ...body, secret: undefined } : {};
  const intent = `${method} ${draft} ${checksum(JSON.stringify(plain))}`;
  const open = load();
  const earlier = open.find((write) => write.route === route && write.intent === intent);
  if (earlier) return { key: earlier.key, isRetry: true };
  const key = randomId();
  const until = Date.now() + (ADDS.test(route) ? ADDING_MILLIS : SETTING_MILLIS);
  save([...open, { key, route, intent, until }]);
  return { key, isRetry: false };
}

/** The gateway has answered, so the same write would now be a new one. After a success so would
 * any that sets a state, because this write may have undone it.
 * @param {string} key
 * @param {boolean} succeeded */
export const endWrite = (key, succeeded) =>
  save(load().filter((write) => write.key !== key && (!succeeded || ADDS.test(write.route))));

export const forgetWrites = () => save([]);

/** @returns {OpenWrite[]} */
const load = () =>
  JSON.parse(localStorage.getItem(ITEM) ?? "[]").filter(
    (/** @type {OpenWrite} */ { until }) => until > Date.now(),
  );

/** @param {OpenWrite[]} open */
function save(open) {
  if (open.length > 0) localStorage.setItem(ITEM, JSON.stringify(open.slice(-MAX_KEYS)));
  else localStorage.removeItem(ITEM);
}

/** The browser's digests need HTTPS.
 * @param {string} text */
function checksum(text) {
  let sum = 0;
  for (let at = 0; at < text.length; at++)
    sum = (Math.imul(sum, 16777619) + text.charCodeAt(at)) | 0;
  return sum;
}
