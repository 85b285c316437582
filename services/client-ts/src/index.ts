export { Drover, type RunOptions } from "./client.js";
export { DroverError } from "./error.js";
export type { Feed, FollowOptions } from "./feed.js";
export type { DroverOptions } from "./gateways.js";
export type * from "./generated/api.js";
export { PromptTracker } from "./prompt-tracker.js";
export type { CallOptions, Reply, Route, RouteOptions } from "./routes.js";
