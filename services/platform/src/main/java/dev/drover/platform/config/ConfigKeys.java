package dev.drover.platform.config;

import static dev.drover.platform.config.ConfigKey.Type.BOOLEAN;
import static dev.drover.platform.config.ConfigKey.Type.COMMAND;
import static dev.drover.platform.config.ConfigKey.Type.DURATION;
import static dev.drover.platform.config.ConfigKey.Type.LIST;
import static dev.drover.platform.config.ConfigKey.Type.MAP;
import static dev.drover.platform.config.ConfigKey.Type.NUMBER;
import static dev.drover.platform.config.ConfigKey.Type.PATH;
import static dev.drover.platform.config.ConfigKey.Type.SECTION;
import static dev.drover.platform.config.ConfigKey.Type.SECTIONS;
import static dev.drover.platform.config.ConfigKey.Type.SIZE;
import static dev.drover.platform.config.ConfigKey.Type.TEXT;
import static dev.drover.platform.config.ConfigKey.Type.URL;

import dev.drover.platform.kafka.KafkaSettings;
import java.util.List;

/**
 * Every key of drover.yaml, declared once. A file may hold only these keys, an absent key takes its
 * default from here, and {@code .ci/generate} writes docs/reference/settings.md in this order.
 */
public final class ConfigKeys {
  public static final List<ConfigKey> ALL =
      List.of(
          key("gateway", SECTION, "Where a gateway listens, and who may reach it."),
          key("gateway.host", TEXT, "127.0.0.1", "The address to listen on."),
          key(
              "gateway.port",
              NUMBER,
              String.valueOf(Config.USUAL_PORT),
              "The one port for REST, WebSocket and gRPC. `0` picks a free port."),
          key(
              "gateway.heartbeat",
              DURATION,
              "15s",
              "How often the gateway checks that a streaming client is still there."),
          key(
              "gateway.publicUrl",
              URL,
              "The address at which other machines reach the gateway. Sign-in links use it."),
          key(
              "gateway.allowedOrigins",
              LIST,
              "Other sites whose pages may [call the gateway](../operating/access.md), such as `https://tools.example.com`."),
          key(
              "gateway.allowedHosts",
              LIST,
              "Further host names that the gateway [answers to](../operating/access.md), with no scheme and no port."),
          key("gateway.tls", SECTION, "Makes the gateway serve [TLS](../operating/access.md)."),
          key("gateway.tls.certificate", PATH, "Required. The certificate, as a PEM file."),
          key("gateway.tls.key", PATH, "Required. The private key, as a PEM file."),
          key(
              "worker",
              SECTION,
              "A worker's identity and capacity. See [Clusters](../operating/clusters.md)."),
          key(
              "worker.id",
              TEXT,
              "The worker's name, which is unique in the cluster. Without it, the worker makes up a name."),
          key("worker.slots", NUMBER, "500", "How many sessions the worker holds at once."),
          key("worker.labels", MAP, "Labels that a session's `workerSelector` can ask for."),
          key(
              "worker.drainTimeout",
              DURATION,
              "5m",
              "How long `drover worker` waits for running turns after SIGTERM. `drover serve` does not wait."),
          key(
              "worker.gatewayUrl",
              URL,
              "Where the worker's agents reach a gateway when they [delegate](../guides/mcp.md). Without it, they use the address that the gateways announce."),
          key(
              "kafka",
              SECTION,
              "The [Kafka cluster](../operating/kafka.md), and Drover's [topics](topics.md) in it."),
          key(
              "kafka.bootstrap",
              TEXT,
              "The bootstrap servers. Without them, `drover serve` runs its embedded broker."),
          key(
              "kafka.prefix",
              TEXT,
              KafkaSettings.DEFAULT.prefix(),
              "The start of each topic's name."),
          key(
              "kafka.partitions",
              NUMBER,
              String.valueOf(KafkaSettings.DEFAULT.partitions()),
              "The number of partitions of the event log. It is used when the topics are created."),
          key(
              "kafka.replicas",
              NUMBER,
              "The replication factor, used when the topics are created. Without it, there is a replica on each broker, up to 3."),
          key("kafka.properties", MAP, "Kafka client properties, such as those for TLS and SASL."),
          key(
              "blobs",
              SECTION,
              "The blob store, which holds sealed history, checkpoints and uploads. All services of a [cluster](../operating/clusters.md) need the same store."),
          key(
              "blobs.directory",
              PATH,
              "Keeps the blobs in this directory. Without it, they are in `blobs` in the data directory."),
          key(
              "blobs.s3",
              SECTION,
              "Keeps the blobs in an S3 bucket. It cannot be used with `blobs.directory`."),
          key(
              "blobs.s3.endpoint",
              URL,
              "The address of an S3-compatible service. Leave it out for AWS."),
          key("blobs.s3.bucket", TEXT, "Required. Drover creates the bucket if it is missing."),
          key(
              "blobs.s3.region",
              TEXT,
              "The bucket's region. By default, that of `AWS_REGION` or the AWS profile, or else us-east-1."),
          key(
              "blobs.s3.accessKey",
              TEXT,
              "Give both keys or neither. With neither, the AWS SDK looks for credentials in its usual places."),
          key("blobs.s3.secretKey", TEXT, "The secret that goes with `accessKey`."),
          key(
              "retention",
              SECTION,
              "How long data is kept. Each age may be `forever`. See [Retention](../operating/retention.md)."),
          key("retention.events", DURATION, "90d", "The age at which events are trimmed."),
          key(
              "retention.sessions",
              DURATION,
              "forever",
              "How long a session may be unused before it is deleted."),
          key(
              "retention.workspaces",
              DURATION,
              "7d",
              "How long a worker keeps an unused copy of a workspace that a checkpoint also holds."),
          key("retention.interval", DURATION, "1h", "How often retention is applied."),
          key(
              "retention.kafkaSize",
              SIZE,
              "Roughly how many bytes of events Kafka keeps, counted uncompressed. Older records are trimmed once they are sealed in the blob store, and stay readable. Without it, there is no limit."),
          key(
              "retention.eventsSize",
              SIZE,
              "Once the sealed history takes more than this in the blob store, the oldest events expire. Without it, there is no limit."),
          key(
              "retention.audit",
              DURATION,
              "365d",
              "How long the [audit trail](../operating/people.md) is kept."),
          key(
              "sessions",
              SECTION,
              "How long an agent keeps its process and its slot while no turn runs."),
          key(
              "sessions.idleTimeout",
              DURATION,
              "10m",
              "After this time, an idle agent's process ends and frees its slot. The next prompt resumes the agent. The process ends sooner if another session waits for the slot."),
          key(
              "sessions.jobTimeout",
              DURATION,
              "2h",
              "A [background job](../guides/control.md) keeps an idle agent's process alive for this long, counted from the job's start."),
          key(
              "workspaces",
              SECTION,
              "What a worker allows its sessions' [workspaces](../concepts/workspaces.md)."),
          key(
              "workspaces.roots",
              LIST,
              "The directories that sessions may start in, after links are followed. Without it, any directory is allowed. This is not a sandbox."),
          key(
              "workspaces.credentials",
              MAP,
              "[Git logins](../guides/git-identity.md), by the name that a session's workspace gives as its `credential`."),
          key(
              "workspaces.credentials.*.url",
              URL,
              "Required. The login is sent only to repositories under this URL."),
          key("workspaces.credentials.*.username", TEXT, "git", "The user name of the login."),
          key("workspaces.credentials.*.password", TEXT, "Required. The password or token."),
          key(
              "workspaces.timeout",
              DURATION,
              "15m",
              "The time limit of a clone, of a set-up command, and of a whole [diff, read or publish](long-requests.md)."),
          key(
              "workspaces.checkpointLimit",
              SIZE,
              "512MiB",
              "The most that one [checkpoint](../concepts/checkpoints.md) may hold beyond its base. At most `1GiB`."),
          key(
              "sandbox",
              SECTION,
              "A worker's [sandbox](../operating/sandboxes.md). [`--confine`](configuration.md#confining-agents-with-one-flag) changes these defaults."),
          key(
              "sandbox.kind",
              TEXT,
              "host",
              "`host`, `bubblewrap` or `container`. With any kind but `host`, the worker offers only that kind."),
          key(
              "sandbox.network",
              BOOLEAN,
              "true",
              "`false` cuts off every network, including the model's API. It cannot be used with `egress`."),
          key("sandbox.mounts", LIST, "Further paths that the sandbox shows, read-only."),
          key(
              "sandbox.engine",
              TEXT,
              "The command of Docker or Podman. Without it, the worker uses the first that is installed."),
          key(
              "sandbox.baseImage",
              TEXT,
              "An image with apt, on which the worker builds its container image in place of the usual Node image that [Sandboxes](../operating/sandboxes.md) names."),
          key("sandbox.packages", LIST, "Debian packages to add to the container image."),
          key(
              "sandbox.egress",
              SECTION,
              "Makes the [egress proxy](../operating/egress.md) the sandbox's only way out. It needs the kind `bubblewrap` or `container`."),
          key(
              "sandbox.egress.allow",
              LIST,
              "Hosts that every session may reach. Put quotes around a host that starts with `*`."),
          key(
              "sandbox.egress.presets",
              LIST,
              "Package registries that every session may reach, such as `npm` or `pypi`."),
          key(
              "sandbox.egress.internal",
              LIST,
              "Hosts that are allowed, and whose names may resolve to private addresses."),
          key(
              "sandbox.egress.otherwise",
              TEXT,
              "deny",
              "What happens to any other host: `deny` refuses it, and `ask` asks a person."),
          key(
              "sandbox.egress.proxy",
              URL,
              "A company's HTTP proxy, through which the egress proxy connects. The URL may hold a login."),
          key("sandbox.egress.direct", LIST, "Hosts that are reached without the company's proxy."),
          key("sandbox.egress.caFile", PATH, "Further certificates to trust, as a PEM file."),
          key(
              "limits",
              SECTION,
              "Limits on requests, users and sessions. Some other limits are [fixed](configuration.md#fixed-limits)."),
          key("limits.prompt", SIZE, "1MiB", "The text of one prompt."),
          key("limits.upload", SIZE, "100MiB", "One uploaded blob."),
          key(
              "limits.uploadsPerDay",
              SIZE,
              "2GiB",
              "What one user who is not an admin may upload in 24 hours."),
          key(
              "limits.agentMessage",
              SIZE,
              "64MiB",
              "One message of an agent's protocol. A line agent's lines have no limit."),
          key("limits.queuedPrompts", NUMBER, "1000", "How many prompts may wait in one session."),
          key(
              "limits.queuedBytes",
              SIZE,
              "16MiB",
              "The total size of the prompts that wait in one session."),
          key(
              "limits.subscriptions",
              NUMBER,
              "1000",
              "Subscriptions on one WebSocket or gRPC stream."),
          key(
              "limits.requestsPerMinute",
              NUMBER,
              "1200",
              "The requests of one user who is not an admin, on one gateway."),
          key(
              "limits.sessionsPerUser",
              NUMBER,
              "1000",
              "The sessions of one user who is not an admin. Stopped sessions do not count."),
          key(
              "limits.freeDisk",
              SIZE,
              "256MiB",
              "With less free disk than this, a gateway [takes no new work](../operating/troubleshooting.md). At most `1GiB`."),
          key(
              "limits.delegationDepth",
              NUMBER,
              "3",
              "The most generations of tasks that a session may be allowed to [delegate](../guides/mcp.md) to."),
          key(
              "limits.children",
              NUMBER,
              "100",
              "The most tasks that one session may be allowed to dispatch."),
          key(
              "limits.sessionOutput",
              SIZE,
              "How much [output](configuration.md#the-limit-on-output) an agent may produce for one prompt. Each worker applies its own value. Without it, there is no limit."),
          key(
              "limits.sessionMemory",
              SIZE,
              "The [memory limit](../operating/limits.md) of one session. Without it, there is no limit."),
          key(
              "limits.sessionProcesses",
              NUMBER,
              "The [process limit](../operating/limits.md) of one session. Without it, there is no limit."),
          key(
              "limits.sessionDisk",
              SIZE,
              "The [disk limit](../operating/limits.md) of one session. Without it, there is no limit."),
          key(
              "limits.cgroup",
              TEXT,
              "auto",
              "Whether a worker enforces session limits [with its cgroup](../operating/limits.md): `auto` if the cgroup was delegated to the worker, `own` if you vouch that it is the worker's, or `never`."),
          key(
              "oidc",
              SECTION,
              "[Single sign-on](../operating/access.md) with an OpenID Connect provider. Give at least one of `admins`, `members` and `viewers`. A user gets the highest role that matches."),
          key(
              "oidc.issuer",
              URL,
              "Required. The issuer, spelled exactly as in its tokens. It must be https, unless it is on this machine."),
          key("oidc.clientId", TEXT, "Required. The client that you registered with the provider."),
          key("oidc.clientSecret", TEXT, "The client's secret. Leave it out for a public client."),
          key(
              "oidc.audience",
              TEXT,
              "The audience that a bearer token must have. Without it, the audience is the `clientId`."),
          key("oidc.scopes", LIST, "profile email", "The scopes to ask for, besides `openid`."),
          key(
              "oidc.userClaim",
              TEXT,
              "sub",
              "The claim that holds the user's name. Choose a claim that users cannot change."),
          key(
              "oidc.requireVerifiedEmail",
              BOOLEAN,
              "false",
              "Refuses an email address unless the provider says that it is verified. Set it if an address decides who has access."),
          key(
              "oidc.rolesClaim",
              TEXT,
              "groups",
              "The claim that holds the user's groups. It may be a path, such as `realm_access.roles`."),
          key(
              "oidc.requiredClaims",
              MAP,
              "Claims that every caller must have, each with its allowed value or a list of them. An issuer that serves the public needs this."),
          key(
              "oidc.admins",
              LIST,
              "Who is an admin: groups, `user:NAME`, or `*` for everyone who has the required claims."),
          key("oidc.members", LIST, "Who is a member, in the same form."),
          key("oidc.viewers", LIST, "Who is a viewer, in the same form."),
          key("oidc.signIn", DURATION, "7d", "How long a browser stays signed in. At most `30d`."),
          key(
              "tracing",
              SECTION,
              "Sends [OpenTelemetry spans](../operating/traces.md) as OTLP over HTTP."),
          key(
              "tracing.endpoint",
              URL,
              "Required. The collector's address, with or without `/v1/traces`."),
          key("tracing.headers", MAP, "Headers to send to the collector, such as a key."),
          key(
              "prices",
              MAP,
              "A gateway's [price table](../guides/usage.md), by model, in US dollars for a million tokens. A name that ends in `*` matches a prefix."),
          key(
              "prices.*.input",
              NUMBER,
              "Required. The price of input tokens that were not cached."),
          key(
              "prices.*.cached",
              NUMBER,
              "The price of tokens read from the cache. Without it, they cost as much as `input`."),
          key(
              "prices.*.cacheWrite",
              NUMBER,
              "The price of tokens written to the cache. Without it, they cost as much as `input`."),
          key("prices.*.output", NUMBER, "Required. The price of output tokens."),
          key(
              "pullRequests",
              SECTION,
              "How a gateway follows [pull requests](../guides/pull-requests.md)."),
          key(
              "pullRequests.pollInterval",
              DURATION,
              "30s",
              "The time between two polls of a followed pull request, while it is active. A gateway polls at most once a second."),
          key(
              "registry",
              SECTION,
              "Where a gateway finds further [agents to install](../guides/setup.md)."),
          key("registry.url", URL, "A remote registry of agents."),
          key(
              "onboarding",
              SECTION,
              "What a gateway does before any agent is [ready](../guides/setup.md)."),
          key("onboarding.required", BOOLEAN, "false", "Refuses sessions until an agent is ready."),
          key(
              "discovery",
              SECTION,
              "How agents are [probed](../guides/setup.md) for their version, sign-in and models."),
          key(
              "discovery.automatic",
              BOOLEAN,
              "true",
              "Also probes agents that nobody has refreshed. The variable `DROVER_DISCOVERY_AUTOMATIC=false` turns this off too."),
          key("discovery.timeout", DURATION, "30s", "How long a worker lets a probe run."),
          key(
              "browser",
              SECTION,
              "The browser that a worker gives to the agents of a [project](../guides/projects.md)."),
          key(
              "browser.command",
              COMMAND,
              "An MCP server that drives a browser. Without it, the worker uses Playwright's server."),
          key(
              "agents",
              MAP,
              "New agents, and changes to built-in agents, by id. See [Adding an agent](../guides/adding-an-agent.md)."),
          key(
              "agents.*.protocol",
              TEXT,
              "The protocol that a new agent speaks: `lines`, `oneshot`, `acp` or `openai`."),
          key(
              "agents.*.type",
              TEXT,
              "The id of the agent that this one is an instance of, or the full name of a plugin's class."),
          key("agents.*.label", TEXT, "The name that people see."),
          key(
              "agents.*.providerName",
              TEXT,
              "Whose API serves its models, such as `aws.bedrock`, for the `gen_ai.provider.name` of its spans."),
          key(
              "agents.*.command",
              COMMAND,
              "The command that starts the agent. For a built-in agent, a program alone keeps the built-in arguments."),
          key(
              "agents.*.path",
              PATH,
              "The directory that the agent's sessions work in, unless they name another."),
          key("agents.*.env", MAP, "Environment variables for the agent."),
          key(
              "agents.*.capabilities",
              LIST,
              "The kinds of work that the agent takes. A task can ask for an agent by capability."),
          key(
              "agents.*.features",
              LIST,
              "The [features](agents.md) that the agent promises, in place of those of its protocol or type."),
          key(
              "agents.*.timeout",
              DURATION,
              "The time limit of a whole turn. Without it, there is no limit."),
          key(
              "agents.*.stallTimeout",
              DURATION,
              "How long the agent may be silent during a turn before the turn ends as [`timed_out`](agents.md)."),
          key(
              "agents.*.mcpServers",
              MAP,
              "MCP servers for the agent, by name. Each has `command` and `env`, or `url` and `headers`."),
          key("agents.*.mcpServers.*.command", COMMAND, "The command that starts a local server."),
          key("agents.*.mcpServers.*.env", MAP, "Environment variables for that command."),
          key("agents.*.mcpServers.*.url", URL, "The address of a remote server."),
          key("agents.*.mcpServers.*.headers", MAP, "Headers to send to that address."),
          key("agents.*.settings", MAP, "Settings that the agent's protocol or plugin defines."),
          key(
              "agents.*.scopes",
              LIST,
              "Where the agent may run: `project` for inside a project, `host` for outside, or both. Without it, a new agent may run in both."),
          key("agents.*.install", SECTION, "The package that `drover agents install` installs."),
          key("agents.*.install.npm", TEXT, "The name of an npm package."),
          key("agents.*.install.pip", TEXT, "The name of a PyPI package, in place of `npm`."),
          key("agents.*.install.leastVersion", TEXT, "The oldest version that works."),
          key("agents.*.auth", SECTION, "How the agent [signs in](../guides/setup.md)."),
          key(
              "agents.*.auth.mode",
              TEXT,
              "Required. `none`, `api-key`, `device-code`, `paste-code` or `external`."),
          key(
              "agents.*.auth.keys",
              LIST,
              "The environment variables that may hold the agent's key."),
          key("agents.*.auth.login", COMMAND, "The command that signs the agent in."),
          key(
              "agents.*.profile",
              SECTION,
              "Where the agent keeps its files, as paths in its home directory."),
          key("agents.*.profile.state", LIST, "The paths that hold its conversations."),
          key("agents.*.profile.credentials", LIST, "The files that hold its sign-in."),
          key("agents.*.profile.instructions", TEXT, "The file from which it reads instructions."),
          key("agents.*.profile.skills", TEXT, "The directory from which it reads skills."),
          key(
              "agents.*.providers",
              SECTIONS,
              "Where the agent's model is, so that the [egress proxy](../operating/egress.md) can keep its keys outside the sandbox."),
          key(
              "agents.*.providers.keys",
              LIST,
              "The environment variables that hold keys for this provider."),
          key("agents.*.providers.hosts", LIST, "The provider's hosts."),
          key(
              "agents.*.providers.baseUrl",
              TEXT,
              "The name of an environment variable. If it is set, its URL replaces `hosts`."),
          key("plugins", LIST, "Jar files that hold [agents](../guides/adding-an-agent.md)."));

  private ConfigKeys() {}

  /** The keys that the section at this path may hold. */
  static List<String> namesIn(String section) {
    return ALL.stream().filter(key -> key.parent().equals(section)).map(ConfigKey::name).toList();
  }

  static ConfigKey at(String path) {
    return ALL.stream()
        .filter(key -> key.path().equals(path))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Declare " + path + " in ConfigKeys"));
  }

  private static ConfigKey key(String path, ConfigKey.Type type, String description) {
    return new ConfigKey(path, type, null, description);
  }

  private static ConfigKey key(
      String path, ConfigKey.Type type, String byDefault, String description) {
    return new ConfigKey(path, type, byDefault, description);
  }
}
