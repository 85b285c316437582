// What each route takes and gives, derived from the generated types.
import type { paths, RunningRequest } from "./generated/api.js";

export type Method = "get" | "post" | "patch" | "delete";

/** The paths that have this method, such as `/v1/sessions/{session}`. */
export type Route<M extends Method> = {
  [P in keyof paths]: undefined extends paths[P][M] ? never : P;
}[keyof paths];

export interface CallOptions {
  /** Ends the call, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;

  /** Hears what a worker is doing during a long request, such as a diff or a publish. */
  onProgress?: ((progress: RunningRequest) => void) | undefined;
}

export type RouteOptions<M extends Method, P extends Route<M>> = CallOptions &
  ParametersOf<paths[P][M]> &
  BodyOf<paths[P][M]> &
  KeyOf<paths[P][M]>;

/** JSON is parsed, text is a string, and bytes are a Blob. */
export type Reply<M extends Method, P extends Route<M>> = paths[P][M] extends { responses: infer R }
  ? ValueOf<Extract<R[keyof R & (200 | 201 | 202)], { content: unknown }>["content"]>
  : never;

/** A call for one HTTP method. Its options may be left out if the route requires none. */
export type Call<M extends Method> = <P extends Route<M>>(
  route: P,
  ...options: Record<never, never> extends RouteOptions<M, P>
    ? [options?: RouteOptions<M, P>]
    : [options: RouteOptions<M, P>]
) => Promise<Reply<M, P>>;

type ParametersOf<Operation> = Operation extends { parameters: infer P }
  ? Pick<P, keyof P & ("path" | "query")>
  : never;

type BodyOf<Operation> = Operation extends { requestBody: { content: infer Content } }
  ? { body: Content extends Json<infer Body> ? Body : Blob }
  : Operation extends { requestBody?: undefined }
    ? { body?: never }
    : Operation extends { requestBody?: { content: Json<infer Body> } }
      ? { body?: Body }
      : never;

type KeyOf<Operation> = Operation extends { parameters: { header?: infer Header } }
  ? "Idempotency-Key" extends keyof Extract<Header, object>
    ? [Extract<Header, object>] extends [never]
      ? NoKey
      : {
          /** By default a random one. With your own, even another process can repeat the write. */
          idempotencyKey?: string | undefined;
        }
    : NoKey
  : never;

type NoKey = { idempotencyKey?: never };

type Json<T> = { "application/json": T };

type ValueOf<Content> = [Content] extends [never]
  ? undefined
  : Content extends Json<infer Value>
    ? Value
    : Content extends { "application/octet-stream": unknown }
      ? Blob
      : string;
