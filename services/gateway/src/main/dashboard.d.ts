// The parts of the API that the dashboard reads. openapi.json has the whole.

type View = import("preact").ComponentChildren;

declare const hljs: typeof import("highlight.js").default;

interface BlobRef {
  blob: string;
  bytes: number;
  contentType: string;
  name?: string;
}

interface Tokens {
  model?: string;
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
  costUsd?: number;
}

interface Totals extends Tokens {
  turns: number;
  unpricedTurns: number;
}

interface Interaction {
  id: string;
  kind: "permission" | "question";
  title: string;
  input?: unknown;
  options: { id: string; kind: string; label: string }[];
  questions: { id: string; text: string; options: string[]; multiple: boolean }[];
  tool?: { name: string; command?: string; paths: string[]; outside: boolean };
  expiresAt?: string;
  referredBy?: string;
}

interface Identity {
  user: string;
  role: string;
  token?: string;
}

interface Session {
  owner?: string;
  sharedWith?: Record<string, string>;
  id: string;
  state: string;
  reason?: string;
  agent: string;
  turns: boolean;
  workspace: { kind: string; path?: string; url?: string };
  approvals: string;
  model?: string;
  mode?: string;
  project?: string;
  title?: string;
  labels: Record<string, string>;
  worker?: string;
  epoch: number;
  checkpoint?: string;
  turn?: string;
  queue: { id: string; text: string }[];
  interactions: Interaction[];
  usage: Tokens;
  unpricedTurns: number;
  hold?: { by?: string; user?: string; reason?: string };
  forkedFrom?: { session: string };
  parent?: string;
  lastSeq: number;
  createdAt: string;
  updatedAt: string;
}

interface LogEvent {
  seq: number;
  session: string;
  type: string;
  time: string;
  turn?: string;
  epoch?: number;
  // biome-ignore lint/suspicious/noExplicitAny: each type has its own data, which events.proto defines.
  data: any;
  full?: BlobRef;
}

interface EventPage {
  events: LogEvent[];
  more: boolean;
}

/** An event, or a run of pieces that were joined. `first` is the seq of the first piece. */
interface Held extends LogEvent {
  first: number;
}

/** One thing in a conversation. `version` rises whenever it changes. */
interface Entry {
  key: string;
  kind: string;
  version: number;
  event: LogEvent;
  text: string;
  status?: string;
  children: Entry[];
}

interface Choice {
  id: string;
  label?: string;
}

interface Agent {
  id: string;
  label: string;
  ready: boolean;
  reason?: string;
  version?: string;
  origin: string;
  auth: string;
  keys: string[];
  install?: string;
  features: string[];
  signedIn?: boolean;
  models: Choice[];
  modelsClosed: boolean;
  modes: Choice[];
  reasoning: Choice[];
  workers: { id: string; ready: boolean; reason?: string }[];
}

interface WorkerView {
  id: string;
  draining: boolean;
  labels: Record<string, string>;
  slots: number;
  sessions: number;
  agents: string[];
}

interface Login {
  id: string;
  state: string;
  message: string;
  url?: string;
  code?: string;
}

interface Installation {
  done: boolean;
  workers: { id: string; state: string; detail?: string }[];
}

interface FileView {
  path: string;
  type: string;
  bytes: number;
  text?: string;
  content?: BlobRef;
  entries?: FileView[];
  more?: boolean;
}

interface Span {
  lane: string;
  label: string;
  epoch: number;
  seq: number;
  start: string;
  end?: string;
  outcome?: string;
}

interface Rejected {
  offset: number;
  time: string;
  rejection: string;
  value: string;
}

interface Trace {
  topic: string;
  partition: number;
  spans: Span[];
  more: boolean;
  rejected?: Rejected[];
}

interface Stats {
  gateway: string;
  records: number;
  latencyMillis: number;
  lag: number;
  demand: { running: number; waiting: number };
}

interface UsageReport {
  groups: (Totals & { key: Record<string, string> })[];
  total: Totals;
}
