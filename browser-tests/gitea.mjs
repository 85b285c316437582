// A real Gitea on loopback, with one user, who has one private repository.
import assert from "node:assert/strict";
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { until } from "./rig.mjs";

const configuration = (port) => `I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[oauth2]
ENABLED = false
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[webhook]
ALLOWED_HOST_LIST = loopback
`;

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** Its data is in the machine's home. `api` takes a path below the repository's. */
export async function startGitea(machine) {
  const program = execFileSync("sh", ["-c", "command -v gitea"], { encoding: "utf8" }).trim();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const home = join(machine.home, "gitea");
  machine.write("gitea/custom/conf/app.ini", configuration(port));
  const env = {
    HOME: home,
    GITEA_WORK_DIR: home,
    PATH: machine.env.PATH,
    USER: userInfo().username,
  };
  const run = (words) => promisify(execFile)(program, words.split(" "), { env });
  await run("migrate");
  const { stdout } = await run(
    "admin user create --admin --username=acme --email=acme@example.com --password=a-test-password --access-token",
  );
  const token = stdout.match(/\b[0-9a-f]{40}\b/)[0];
  const server = spawn(program, ["web"], { env, stdio: "ignore" });
  const exited = once(server, "exit");
  async function call(route, body, method = body ? "POST" : "GET") {
    const answer = await fetch(`${url}/api/v1${route}`, {
      method,
      body: JSON.stringify(body),
      headers: { Authorization: `token ${token}`, "Content-Type": "application/json" },
    });
    const text = await answer.text();
    assert.ok(answer.ok, text);
    return text && JSON.parse(text);
  }
  await until(() => call("/version").catch(() => assert.equal(server.exitCode, null)));
  await call("/user/repos", {
    name: "shop",
    private: true,
    auto_init: true,
    default_branch: "main",
  });
  return {
    url,
    token,
    repo: `${url}/acme/shop`,
    api: (route, ...rest) => call(`/repos/acme/shop${route}`, ...rest),
    close: () => {
      server.kill("SIGKILL");
      return exited;
    },
  };
}
