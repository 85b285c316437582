package dev.drover.launcher.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.agent.loop.Loop;
import dev.drover.agent.stream.EventStreamReader;
import dev.drover.agent.stream.JsonLineReader;
import dev.drover.agent.stream.StreamReader;
import dev.drover.agent.stream.TextReader;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.Versions;
import dev.drover.model.event.Channel;
import dev.drover.model.event.EventCodec;
import dev.drover.platform.config.CommandWords;
import dev.drover.platform.config.EnvFile;
import dev.drover.platform.config.RemoteAgentSettings;
import dev.drover.platform.network.HostPattern;
import dev.drover.worker.egress.ProxyParsers;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.usage.CallUsage;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Something that Drover parses with code of its own. Its ordinary input is {@code head}, any number
 * of {@code unit}, and {@code tail}.
 *
 * @param unit in which {@code @} stands for a number that differs in each
 */
record Parser(String name, String head, String unit, String tail, Consumer<String> parse) {
  /** Its timers never fire. */
  private static final Loop LOOP =
      new Loop() {
        @Override
        public void execute(Runnable task) {
          task.run();
        }

        @Override
        public Timer after(Duration delay, Runnable task) {
          return Timer.NONE;
        }
      };

  /** The least that names a server, here "a.b". */
  private static final String CLIENT_HELLO =
      new String(
          HexFormat.of()
              .parseHex(
                  "160301003b010000370303"
                      + "11".repeat(32)
                      + "00000213010100000c000000080006000003612e62"),
          ISO_8859_1);

  private static final Path FILE = Path.of("drover.yaml");
  private static final Secrets SECRETS = Secrets.of(Map.of("KEY", "sk-aaaaaaaaaaaaaaab"));

  /** {@code scratch} is a file that it may write. */
  static List<Parser> all(Path scratch) {
    return List.of(
        new Parser(
            "event records",
            "{\"session\":\"s\",\"type\":\"output\",\"time\":\"2026-01-02T03:04:05.678Z\",\"v\":1,\"data\":{\"stream\":\"stdout\",\"lines\":[",
            "\"line @\",",
            "\"\"]}}",
            text -> EventCodec.decode(text.getBytes(UTF_8))),
        new Parser(
            "drover.yaml",
            "gateway: {port: 1, publicUrl: 'https://a.b', allowedOrigins: 'http://[::1]:2'}\noidc: {issuer: 'https://a', clientId: b, admins: c}\nlimits: {prompt: 1KiB}\nprices: {m: {input: 1, output: $2.5}}\nagents:\n",
            "  a@: {protocol: lines, command: \"~/x '${A:-b} c'\", env: {K: v}}\n",
            "retention: {events: 3d}\n",
            text -> call("platform.config.ConfigFile", "parse", text, FILE, Map.of())),
        new Parser(
            "appsettings.json",
            "{\"agent\": {\"Command\": \"x\", \"Arguments\": \"-a \\\"b c\\\"\"}, // why\n",
            "\"k@\": {\"a\": [1, null]},",
            "}",
            text -> RemoteAgentSettings.read(write(scratch, text), Map.of()).processAgent()),
        new Parser(
            "env files",
            "# a note\n",
            "export A@=\"b\\n c\" # why\nD@=e f\n",
            "G='h'",
            text -> EnvFile.parse(text, FILE)),
        new Parser("command lines", "run ", "'a b' \"c\\\"@\" d ", "end", CommandWords::split),
        new Parser(
            "shell commands in policies",
            "ls",
            " 'a b' \"c@\" && cat d | wc -l 2>&1;ls",
            "",
            text -> call("gateway.policy.ShellScript", "commandsOf", text)),
        new Parser(
            "search queries",
            "",
            "\"a b\" c@* ",
            "",
            text -> call("gateway.store.TextIndex", "queryOf", text)),
        new Parser(
            "Markdown in exports",
            "# A\n",
            "- *b* [c@](d) `e` <f>\n```\ng\n```\n",
            "",
            text -> call("gateway.reports.MarkdownBlocks", "quote", text)),
        new Parser(
            "JSON lines",
            "banner\n",
            "\033[1m{\"a\":[@,\"é\"]}\r\n",
            "{",
            text ->
                feed(
                    new JsonLineReader(LOOP, 1 << 22, ignoring(JsonLineReader.Listener.class)),
                    text)),
        new Parser(
            "server-sent events",
            ": hi\n",
            "event: a\ndata: b@\r\ndata: é\n\n",
            "data",
            text -> feed(new EventStreamReader(1 << 22, data -> {}), text)),
        new Parser(
            "text lines",
            "",
            "line @ é\r\n",
            "rest",
            text -> feed(new TextReader(Channel.STDOUT, LOOP, output -> {}), text)),
        new Parser("terminal escapes", "", "\033[1;@mbold\033]0;title\007 ", "", Text::printable),
        new Parser(
            "sign-in screens",
            "",
            "Open http://localhost:@/a and wait. ",
            "https://a.b/c ABCD-1234\n",
            text -> call("worker.readiness.LoginOutput", "read", text)),
        new Parser("secrets in text", "", "sk-aaaaaaaaaaaaaaab @ sk-aaa ", "", SECRETS::redact),
        new Parser("listed hosts", "*.A-b.", "c@.", "example.com:8080", HostPattern::parse),
        new Parser(
            "URLs at the proxy", "https://A.example.:443/", "b@/", "?c#d", ProxyParsers::readUrl),
        new Parser(
            "credentials at the proxy",
            "/a?",
            "b@=%41;",
            "c\nBearer held\nBasic bWU6aGVsZA==",
            ProxyParsers::swapCredentials),
        new Parser(
            "the start of an HTTP tunnel",
            "\r\nGET /",
            "a",
            " HTTP/1.1\r\n",
            ProxyParsers::readGreeting),
        new Parser("the start of a TLS tunnel", CLIENT_HELLO, "a", "", ProxyParsers::readGreeting),
        new Parser(
            "secrets in replies", "", "sk-aaaaaaaaaaaaaaab @ sk-aaa ", "", ProxyParsers::maskReply),
        new Parser(
            "usage in a model's replies",
            "event: a\n",
            "data: {\"delta\":{\"text\":\"\\u00e9 @\"},\"a\":[1.5e3,null]}\r\n\n",
            "data: {\"usage\":{\"output_tokens\":7}}\n\n",
            Parser::countTokens),
        new Parser("versions", "", "tool@ build ", "v1.2.3-beta", Versions::findIn));
  }

  String input(int chars) {
    StringBuilder text = new StringBuilder(head);
    for (int n = 0; n == 0 || text.length() < chars; n++) {
      text.append(unit.replace("@", String.valueOf(n)));
    }
    return text.append(tail).toString();
  }

  /** Returns whether the text was taken. To refuse it in Drover's own words is no fault. */
  boolean accepts(String text) {
    try {
      parse.accept(text);
      return true;
    } catch (DroverException e) {
      return false;
    }
  }

  private static void feed(StreamReader reader, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    int size = bytes.length < 1000 ? 7 : 4096;
    for (int at = 0; at < bytes.length; at += size) {
      reader.accept(Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + size)));
    }
    reader.end();
  }

  private static void countTokens(String reply) {
    CallUsage call = new CallUsage("/v1/messages");
    call.onReceived(reply.getBytes(UTF_8));
    call.total();
  }

  /** These are private to their packages, which are in several modules. */
  private static void call(String type, String method, Object... arguments) {
    Class<?> owner =
        ReflectionSupport.tryToLoadClass("dev.drover." + type)
            .getOrThrow(IllegalStateException::new);
    ReflectionSupport.invokeMethod(
        Stream.of(owner.getDeclaredMethods())
            .filter(found -> found.getName().equals(method))
            .filter(found -> found.getParameterCount() == arguments.length)
            .findFirst()
            .orElseThrow(),
        null,
        arguments);
  }

  private static <T> T ignoring(Class<T> type) {
    return type.cast(
        java.lang.reflect.Proxy.newProxyInstance(
            type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> null));
  }

  private static Path write(Path file, String text) {
    try {
      return Files.write(file, text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
