#!/usr/bin/env node
// Prints each event of a session exactly once, until it stops, however often the connection breaks.
// It reads DROVER_TOKEN, and DROVER_URL, which may list several gateways with commas between them.
//
//   node examples/follow.mjs SESSION
import { once } from "node:events";
import { Drover, DroverError } from "@drover/client";

const { DROVER_URL: urls, DROVER_TOKEN: token } = process.env;
const [session] = process.argv.slice(2);
if (!session || !token) {
  console.error("Set DROVER_TOKEN, and give a session's id.");
  process.exit(1);
}

try {
  const drover = new Drover({
    url: urls?.split(","),
    token,
    onRetry: (error) => console.error(`${error.message} Trying again.`),
  });
  for await (const event of drover.follow(session)) {
    // While this waits for a slow reader, the client reads no further.
    if (!process.stdout.write(`${JSON.stringify(event)}\n`)) await once(process.stdout, "drain");
  }
} catch (error) {
  if (!(error instanceof DroverError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
