package dev.drover.platform.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.model.DroverException;
import dev.drover.model.usage.Prices;
import dev.drover.platform.kafka.KafkaSettings;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigFileTest {
  private static final String BOT = "agents:\n  bot:\n    protocol: lines\n    command: [cat]\n";

  @TempDir Path directory;

  private Config read(byte[] bytes) throws IOException {
    Path file = Files.write(directory.resolve("drover.yaml"), bytes);
    return ConfigFile.read(file, Map.of("MY_PROXY", "http://proxy", "MY_KEY", "sk-secret"));
  }

  private Config read(String yaml) throws IOException {
    return read(yaml.getBytes(UTF_8));
  }

  private List<String> command(String yaml) throws IOException {
    return read("agents:\n  bot:\n    command: " + yaml).agents().get(0).command();
  }

  @Test
  void everyKeyIsRead() throws IOException {
    Config config =
        read(
            """
            agents:
              reviewer:
                protocol: oneshot
                command: [my-cli, --print, "{prompt}", no, 1.10]
                capabilities: [review]
                timeout: 10m
                env: {URL: "${MY_PROXY}/v1", KEY: "${MY_KEY}", A: "${NONE:-b}", C: "$${HOME}"}
            gateway: {host: 0.0.0.0, port: 0, heartbeat: 5s}
            worker: {id: w1, slots: 3, labels: {gpu: true}, drainTimeout: 1m}
            workspaces: {roots: [code], timeout: 2m, checkpointLimit: 1MiB, credentials: {hub: {url: "https://h/org", password: "${MY_PROXY}"}}}
            retention: {events: forever, sessions: 30d, kafkaSize: 20GiB, eventsSize: 2TiB}
            blobs: {directory: /mnt/blobs}
            plugins: [plugins/a.jar]
            kafka: {bootstrap: "k:9092", prefix: cell1, partitions: 2, properties: {a.b: c}}
            sessions: {idleTimeout: 1h, jobTimeout: 8h}
            pullRequests: {pollInterval: 5s}
            limits: {prompt: 2MiB, uploadsPerDay: 8GiB, queuedPrompts: 5, sessionOutput: 3GiB}
            """);
    AgentConfig reviewer = config.agents().get(0);
    assertThat(reviewer.command()).containsExactly("my-cli", "--print", "{prompt}", "no", "1.10");
    assertThat(reviewer.env())
        .isEqualTo(Map.of("URL", "http://proxy/v1", "KEY", "sk-secret", "A", "b", "C", "${HOME}"));
    assertThat(config)
        .isEqualTo(
            new Config(
                List.of(reviewer),
                List.of(directory.resolve("plugins/a.jar")),
                "0.0.0.0",
                0,
                Duration.ofSeconds(5),
                "w1",
                3,
                Map.of("gpu", "true"),
                Duration.ofMinutes(1),
                new WorkspaceSettings(
                    List.of(directory.resolve("code")),
                    Map.of(
                        "hub",
                        new WorkspaceSettings.Credential("https://h/org", "git", "http://proxy")),
                    Duration.ofMinutes(2),
                    1 << 20),
                Path.of("/mnt/blobs"),
                null,
                new Retention(
                    null,
                    Duration.ofDays(30),
                    Duration.ofDays(7),
                    Duration.ofHours(1),
                    20L << 30,
                    2L << 40,
                    Duration.ofDays(365)),
                new KafkaSettings("k:9092", "cell1", 2, null, Map.of("a.b", "c")),
                new IdleTimeouts(Duration.ofHours(1), Duration.ofHours(8)),
                new Limits(
                    2 << 20,
                    100 << 20,
                    8L << 30,
                    64 << 20,
                    5,
                    16 << 20,
                    1000,
                    1200,
                    1000,
                    256 << 20,
                    3,
                    100,
                    3L << 30,
                    SessionLimits.NONE),
                Config.defaults().setup(),
                Set.of("MY_KEY", "MY_PROXY"),
                Prices.NONE,
                null,
                AccessSettings.DEFAULT,
                null,
                Duration.ofSeconds(5)));
    assertThat(config.toString()).doesNotContain("sk-secret");
  }

  @Test
  void itReadsTheSameHoweverAnEditorSavedIt() throws IOException {
    Config clean = read(BOT);
    assertThat(read("\uFEFF" + BOT.replace("\n", "\r\n"))).isEqualTo(clean);
    assertThat(read(("\uFEFF" + BOT).getBytes(StandardCharsets.UTF_16LE))).isEqualTo(clean);
    assertThat(read(BOT.getBytes(StandardCharsets.UTF_16))).isEqualTo(clean);
    assertThat(read("# nothing yet\n")).isEqualTo(Config.defaults());
  }

  @Test
  void aProgramAndItsScriptAreFoundNextToTheFileAndNothingElseIs() throws IOException {
    String script = Files.writeString(directory.resolve("bot.py"), "").toString();
    assertThat(command("[python3, -u, bot.py, bot.py]"))
        .containsExactly("python3", "-u", script, "bot.py");
    assertThat(command("[./bot.py]")).containsExactly(script);
    assertThat(command("[git, add, bot.py]")).containsExactly("git", "add", "bot.py");
  }

  @Test
  void aCommandMayBeOneLine() throws IOException {
    assertThat(command("cli --name=\"a b\" 'c d' it's \"\" $(x)"))
        .containsExactly("cli", "--name=a b", "c d", "it's", "", "$(x)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          agents:~  bot:~    comand: [cat]       | line 3: Unknown key 'comand'. Did you mean 'command'?
          colour: red                            | line 1: Unknown key 'colour'. The keys here are gateway,
          agents:~  a: {}~  a: {}                | line 3: The key 'a' is there twice.
          agents:~  a:~    command: [x, {prompt}] | line 3: Each item of 'command' must be text; put quotes
          agents:~  a: {timeout: 10}             | line 2: 'timeout' must be a positive duration with a unit
          agents:~  a: {timeout: 9999999d}       | line 2: 'timeout' must be at most 36500d
          retention: {events: 9999999d}          | line 1: 'events' must be at most 36500d
          retention: {interval: 0s}              | line 1: 'interval' must be a positive duration
          oidc: {issuer: 'http://a.b', clientId: c, admins: d} | line 1: 'issuer' must be an https URL
          oidc: {issuer: 'https://a.b', clientId: c} | line 1: 'oidc' must be given 'admins', 'members' or
          oidc: {issuer: 'https://a.b', clientId: c, admins: d, signIn: 60d} | line 1: 'signIn' must be at most 30d
          oidc: {issuer: 'https://a.b', clientId: c, admins: d, requiredClaims: {hd: []}} | line 1: 'hd' must be the allowed value
          oidc: {issuer: 'https://a.b', clientId: c, admins: d, requiredClaims: {hd: }} | line 1: 'hd' must be the allowed value
          oidc: {issuer: 'https://a.b', clientId: c, admins: d, requiredClaims: {hd: [a, '*']}} | line 1: 'hd' must be the allowed value
          oidc: {issuer: 'https://a.b', clientId: c, admins: d, requiredClaims: {hd: ''}} | line 1: 'hd' must be more than empty
          gateway: {allowedOrigins: '*'} | line 1: 'allowedOrigins' must be an origin
          tracing: {headers: {a: b}} | line 1: 'tracing' must be given an 'endpoint'
          prices: {m: {input: 1}}                | line 1: 'm' must be given the prices 'input' and 'output'.
          prices: {m: {input: -1, output: 1}}    | line 1: 'input' must be US dollars for a million tokens
          agents: [a]                            | line 1: 'agents' must be a mapping
          gateway: {port: 70000}                 | line 1: 'port' must be a whole number from 0 to 65535.
          limits: {prompt: 2GiB}                 | line 1: 'prompt' must be a size
          retention: {eventsSize: 500}           | line 1: 'eventsSize' must be a positive size with a unit
          agents:~  a: {env: {K: '${UNSET}'}}    | line 2: The variable UNSET is not set.
          agents:~^a: {}                         | line 2: YAML is indented with spaces
          agents:~  a: {env: {K: "sk-secret}}    | line 2: This is not valid YAML at column
          agents: {a: {command: [cat}}           | line 1: This is not valid YAML at column 27. A [ or { is not closed
          agents: {a: {env: {K: ${HOME}}}}       | line 1: This is not valid YAML at column 24. Inside [ ] or { }, put quotes
          agents: {a: {command: [x, -k=${K}]}}   | line 1: This is not valid YAML at column 31. Inside [ ] or { }, put quotes
          agents: {a: {command: ["${HOME}"}}     | line 1: This is not valid YAML at column 33. A [ or { is not closed
          agents: a: b                           | line 1: This is not valid YAML at column 10. Check the line's indent
          agents: *a                             | line 1: This is not valid YAML at column 9. A value that starts with *
          agents: @a                             | line 1: This is not valid YAML at column 9. Put quotes around
          agents:~    a: {}~  b: {}              | line 3: This is not valid YAML at column 3. Indent each line
          blobs: {s3: {region: x}}               | line 1: 's3' must be given a 'bucket'.
          blobs: {s3: {bucket: b, secretKey: sk-secret}} | line 1: 's3' must be given both
          blobs: {s3: {bucket: b, endpoint: "http://u:sk-secret@h"}} | line 1: 'endpoint' must be an http
          retention: {events: 30}                | line 1: 'events' must be 'forever', or a positive duration
          just words                             | line 1: The file must be a mapping
          """)
  void aMistakeIsOneSentenceWithItsLine(String yaml, String message) {
    assertThatThrownBy(() -> read(yaml.replace('~', '\n').replace('^', '\t')))
        .isInstanceOf(DroverException.class)
        .hasMessageContaining("drover.yaml, " + message)
        .hasMessageNotContaining("\n")
        .hasMessageNotContaining("sk-secret");
  }

  @Test
  void setUpKeysTakeAnyLetterCaseAndNameTheLineOfAMistake() throws IOException {
    SetupSettings setup =
        read("""
      registry: {url: "https://example.com/agents.json"}
      onboarding: {required: Yes}
      discovery: {automatic: FALSE, timeout: 5s}
      sandbox: {kind: Bubblewrap, network: off, mounts: tools, packages: [chromium]}
      """)
            .setup();
    assertThat(setup)
        .isEqualTo(
            new SetupSettings(
                URI.create("https://example.com/agents.json"),
                true,
                false,
                Duration.ofSeconds(5),
                new SetupSettings.Sandbox(
                    "bubblewrap",
                    false,
                    List.of(directory.resolve("tools")),
                    null,
                    null,
                    List.of("chromium"),
                    null),
                List.of(),
                null));
    assertThatThrownBy(() -> read("\nsandbox: {kind: jail}"))
        .hasMessageEndingWith("line 2: 'kind' must be one of host, bubblewrap, container.");
    assertThatThrownBy(() -> read("agents:\n  a:\n    install: {npm: --evil}"))
        .hasMessageContaining("line 3: 'install' needs the name of one");
  }

  @Test
  void cachedTokensCostAsInputUnlessTheyHaveAPrice() throws IOException {
    assertThat(
            read("prices: {gpt-5.1: {input: $1.25, cached: .125, output: 10}}")
                .prices()
                .of("gpt-5.1"))
        .contains(new Prices.Price(1.25, 0.125, 1.25, 10));
  }

  @Test
  void aWorkerTakesItsCgroupOnlyAsTheOperatorSays() throws IOException {
    assertThat(read("limits: {sessionMemory: 1GiB}").limits().session())
        .isEqualTo(new SessionLimits(1L << 30, null, null, SessionLimits.CgroupUse.AUTO));
    assertThat(read("limits: {cgroup: own}").limits().session().cgroup())
        .isEqualTo(SessionLimits.CgroupUse.OWN);
    assertThatThrownBy(() -> read("limits: {cgroup: mine}")).hasMessageContaining("never");
  }

  @Test
  void aProviderNeedsAHostThatIsValidAndAKey() throws IOException {
    assertThat(
            read(BOT + "    providers: [{keys: [K], hosts: [API.example.com]}]")
                .agents()
                .get(0)
                .setup()
                .providers())
        .containsExactly(new AgentSetup.Provider(List.of("K"), List.of("api.example.com"), null));
    Map.of(
            "{keys: [K], hosts: ['https://a.example']}", "no scheme or path",
            "{keys: [K], baseUrl: 'https://a.example'}", "the name of a variable",
            "{hosts: [a.example]}", "given 'keys'")
        .forEach(
            (provider, advice) ->
                assertThatThrownBy(() -> read(BOT + "    providers: [" + provider + "]"))
                    .hasMessageContaining(advice));
  }
}
