// The dashboard's own types, and its names for those of the API, which api.d.ts has.

type View = import("preact").ComponentChildren;

declare const hljs: typeof import("highlight.js").default;

type Api = import("./api").components["schemas"];
type Agent = Api["Agent"];
type BlobRef = Api["Blob"];
type Choice = Api["Option"];
type FileView = Api["File"];
type Identity = Api["Identity"];
type Installation = Api["Installation"];
type Interaction = Api["Interaction"];
type Login = Api["Login"];
type PlanLimit = Api["PlanLimit"];
type Question = Interaction["questions"][number];
type RunningRequest = Api["RunningRequest"];
type Session = Api["Session"];
type Stats = Api["Stats"];
type Tokens = Api["Usage"];
type Totals = Api["Totals"];
type Trace = Api["Trace"];
type UsageReport = Api["UsageReport"];
type Rejected = NonNullable<Trace["rejected"]>[number];
type Span = Trace["spans"][number];
type WorkerView = Api["WorkerList"]["workers"][number];

/** The page passes over the events of later releases. */
type LogEvent = Api["KnownEvent"];
type EventType = LogEvent["type"];
type EventOf<T extends EventType> = Extract<LogEvent, { type: T }>;

type EventPage = Omit<Api["EventPage"], "events"> & { events: LogEvent[] };

/** An event, or a run of pieces that were joined. `first` is the seq of the first piece. */
type Held = LogEvent & { first: number };

/** One thing in a conversation. `version` rises whenever it changes. */
interface Entry<T extends EventType = EventType> {
  key: string;
  kind: string;
  version: number;
  event: EventOf<T>;
  text: string;
  status?: string;
  children: Entry<T>[];
}
