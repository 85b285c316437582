// The dashboard's own types, and its names for those of the API, which api.d.ts has.

type View = import("preact").ComponentChildren;

declare const hljs: typeof import("highlight.js").default;
/** These two are no modules. Importing one sets its global. */
declare const Terminal: typeof import("xterm").Terminal;
declare const FitAddon: typeof import("xterm-addon-fit");

/** The WebJar's release of jsdiff has no types of its own. */
declare module "diff" {
  export type Part = { value: string[]; added?: boolean; removed?: boolean };
  export function diffArrays(
    before: string[],
    after: string[],
    options: { maxEditLength: number },
  ): Part[] | undefined;
}

type Api = import("./api").components["schemas"];
type Agent = Api["Agent"];
type Automation = Api["AutomationView"];
type AutomationRun = Api["AutomationRun"];
type Batch = Api["BatchView"];
type BatchItem = Api["BatchItem"];
type BlobRef = Api["Blob"];
type ChangedFile = Api["ChangedFile"];
type Choice = Api["Option"];
type FileView = Api["File"];
type Identity = Api["Identity"];
type Installation = Api["Installation"];
type Interaction = Api["Interaction"];
type Login = Api["Login"];
type Outage = Api["Outage"];
type PlanLimit = Api["PlanLimit"];
type Question = Interaction["questions"][number];
type RunningRequest = Api["RunningRequest"];
type Session = Api["Session"];
type Stats = Api["Stats"];
type Tokens = Api["Usage"];
type Totals = Api["Totals"];
type Trace = Api["Trace"];
type Turn = Api["Turn"];
type TurnItem = Api["TurnItem"];
type TurnPage = Api["TurnPage"];
type TurnPrompt = Api["TurnPrompt"];
type UsageReport = Api["UsageReport"];
type Rejected = NonNullable<Trace["rejected"]>[number];
type Span = Trace["spans"][number];
type WorkerView = Api["WorkerList"]["workers"][number];

/** The page passes over the events of later releases. */
type LogEvent = Api["KnownEvent"];
type EventType = LogEvent["type"];
type EventOf<T extends EventType> = Extract<LogEvent, { type: T }>;

type EventPage = Omit<Api["EventPage"], "events"> & { events: LogEvent[] };

/** One row of a conversation: an item, or something of its turn. `text` is what the layout adds. */
interface Entry {
  key: string;
  kind: string;
  turn?: Turn;
  item?: TurnItem;
  text?: string;
  /** It is a part of a turn that a rewind has taken back. */
  takenBack?: boolean;
  /** The number of the rewind that it offers to undo, which is the last in view. */
  undoes?: number;
  children: Entry[];
}
