// Runs a call: sends its request, again if that is safe, and reads its reply.
import { DroverError } from "./error.js";
import { Exchange } from "./exchange.js";
import { hadNoEffect, refusal } from "./failures.js";
import type { Gateways } from "./gateways.js";
import type { Problem, RunningRequest, Blob as StoredBlob } from "./generated/api.js";
import { type PreparedRequest, prepare } from "./requests.js";
import { Retries } from "./retries.js";
import type { CallOptions } from "./routes.js";

/** A line of a long request's response. The last has a result, a download or an error. */
interface ProgressLine {
  progress?: RunningRequest;
  result?: unknown;
  download?: StoredBlob;
  error?: Problem;
}

export async function call(
  gateways: Gateways,
  request: PreparedRequest,
  options: CallOptions,
): Promise<unknown> {
  const retries = new Retries(gateways, options.signal);
  let mayHaveHappened = false;
  for (;;) {
    const gateway = gateways.current;
    let failure: unknown;
    try {
      return await attempt(gateways, request, options);
    } catch (error) {
      failure = error;
    }
    if (failure instanceof DroverError && request.method !== "GET") {
      mayHaveHappened ||= !hadNoEffect(failure);
      failure.outcomeUnknown = mayHaveHappened;
      failure.idempotencyKey = request.key;
    }
    await retries.pauseOrThrow(failure, gateway, request.idempotent || !mayHaveHappened);
  }
}

async function attempt(
  gateways: Gateways,
  request: PreparedRequest,
  { signal, onProgress }: CallOptions,
): Promise<unknown> {
  const exchange = new Exchange(gateways, signal);
  try {
    const { type } = await exchange.send(request);
    // A file that a user uploaded can have this type too.
    if (type === "application/x-ndjson" && !request.target.startsWith("/v1/blobs/")) {
      const { result, download, error } = await lastLine(exchange, gateways, onProgress);
      if (error) throw refusal(exchange.gateway, error.status, error);
      if (!download) return result;
      // The blob can be fetched only once, so after a failure the whole request is repeated.
      const fetchBlob = prepare("get", "/v1/blobs/{blob}", { path: { blob: download.blob } });
      return await attempt(gateways, { ...fetchBlob, reply: request.reply }, { signal });
    }
    const bytes = await exchange.readAll();
    switch (request.reply) {
      case "json":
        return bytes.length === 0 && type === "" ? undefined : exchange.parse(bytes.toString());
      case "text":
        return bytes.toString();
      case "bytes":
        return new Blob([bytes], { type });
      case "none":
        return undefined;
    }
  } finally {
    exchange.close();
  }
}

async function lastLine(
  exchange: Exchange,
  { maxReplyBytes }: Gateways,
  onProgress: CallOptions["onProgress"],
): Promise<ProgressLine> {
  const decoder = new TextDecoder();
  let partial = "";
  for await (const chunk of exchange.chunks()) {
    const lines = decoder.decode(chunk, { stream: true }).split("\n");
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? "";
    if (partial.length > maxReplyBytes) throw exchange.tooLarge();
    for (const text of lines.filter(Boolean)) {
      const line = (exchange.parse(text) ?? {}) as ProgressLine;
      if ("result" in line || line.download || line.error) return line;
      if (line.progress) onProgress?.(line.progress);
    }
  }
  throw exchange.endedEarly();
}
