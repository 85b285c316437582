// Builds the HTTP request for a call.
import { randomUUID } from "node:crypto";
import { createFinalURL, createQuerySerializer, defaultPathSerializer } from "openapi-fetch";
import { DroverError } from "./error.js";
import type { Outgoing } from "./exchange.js";
import { OPERATIONS, type Operation } from "./generated/operations.js";
import type { Method } from "./routes.js";

export interface Input {
  path?: Record<string, unknown> | undefined;
  query?: Record<string, unknown> | undefined;
  body?: unknown;
  idempotencyKey?: string | undefined;
}

export interface PreparedRequest extends Outgoing {
  reply: Operation["reply"];
  key: string | undefined;
  /** Whether sending it twice has the effect of sending it once. */
  idempotent: boolean;
}

export function prepare(method: Method, route: string, input: Input): PreparedRequest {
  const name = `${method.toUpperCase()} ${route}`;
  const operation = OPERATIONS[`${method} ${route}`];
  if (!operation) {
    throw invalid(`There is no route ${name}. Give its template, and the values in 'path'.`);
  }
  if (input.idempotencyKey !== undefined && !operation.keyed) {
    throw invalid(`${name} takes no idempotency key.`);
  }
  const key = operation.keyed ? (input.idempotencyKey ?? randomUUID()) : undefined;
  if (key !== undefined && !/^[!-~]{1,255}$/.test(key)) {
    throw invalid("An idempotency key is 1 to 255 characters of ASCII, with no spaces.");
  }
  const body = bodyOf(input.body);
  return {
    method: method.toUpperCase(),
    target: targetOf(route, input),
    headers: {
      // With the second type, a long request sends its progress, and so is not taken for dead.
      Accept: "*/*, application/x-ndjson",
      ...(body && { "Content-Type": body.type || "application/octet-stream" }),
      ...(key && { "Idempotency-Key": key }),
    },
    body,
    reply: operation.reply,
    key,
    idempotent: operation.keyed || method === "get" || method === "delete",
  };
}

export function targetOf(route: string, { path = {}, query }: Input): string {
  for (const [, name = ""] of route.matchAll(/{(\w+)}/g)) {
    // A URL drops such a segment, and the request would go to another route.
    if (/^\.{0,2}$/.test(String(path[name] ?? ""))) {
      throw invalid(`The '${name}' in the path of ${route} is missing, or is only dots.`);
    }
  }
  return createFinalURL(route, {
    baseUrl: "",
    params: { path, query },
    querySerializer: createQuerySerializer(),
    pathSerializer: defaultPathSerializer,
  });
}

/** A Blob cannot change, so every attempt sends the same bytes. */
function bodyOf(body: unknown): Blob | undefined {
  if (body === undefined || body instanceof Blob) return body;
  if (body instanceof ArrayBuffer || ArrayBuffer.isView(body)) {
    throw invalid("Give bytes as a Blob, with their type: new Blob([bytes], { type }).");
  }
  return new Blob([JSON.stringify(body)], { type: "application/json" });
}

function invalid(message: string): DroverError {
  return new DroverError("invalid_argument", message);
}
