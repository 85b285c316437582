package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.drover.launcher.rig.GitServer;
import dev.drover.launcher.rig.Grpc;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Offline;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.RealAgents;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.api.UserRole;
import dev.drover.proto.v1.PullWorkRequest;
import dev.drover.proto.v1.SessionWork;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A conversation begins in the real, plain CLI, and goes on in a session whose worker has another
 * home. Claude Code begins in a subdirectory of a clone, and Codex in a repository with no remote.
 */
@Tag("tools")
class PlainCliRoundTripIT {
  private static final String FIRST_PROMPT = "RUN: echo pelican >note.txt";
  private static final String RECALLED = "First prompt: " + FIRST_PROMPT;

  /** Drover gives this one no provider, so it has that of the worker's config.toml. */
  private static final String OWN_PROVIDER =
      "  own-provider: {type: codex, env: {LLM_BASE_URL: '', LLM_API_KEY: ''}}\n";

  /** The last commit, and all that git does not ignore. */
  private static final String FILES =
      """
      git rev-parse HEAD
      git ls-files -co --exclude-standard | sort -u | while read -r path; do
        if [ -L "$path" ]; then echo "$path -> $(readlink "$path")"
        elif [ -f "$path" ]; then [ ! -x "$path" ] || printf 'executable '; sha256sum "$path"; fi
      done
      """;

  @TempDir private static Path directory;
  @AutoClose private static Machine cluster;
  @AutoClose private static Machine laptop;
  @AutoClose private static GitServer forge;
  private static Server ann;

  @BeforeAll
  static void start() throws IOException {
    cluster = RealAgents.machine(directory.resolve("cluster"), OWN_PROVIDER);
    laptop = RealAgents.machine(directory.resolve("laptop"), "");
    forge = new GitServer(directory, null);
    ann = cluster.serve().as("ann", UserRole.MEMBER);
    laptop
        .set("DROVER_URL", ann.url.toString())
        .set("DROVER_TOKEN", ann.token)
        .set("ANTHROPIC_BASE_URL", Offline.URL)
        .set("ANTHROPIC_API_KEY", Offline.KEY);
    Machine.write(
        laptop.home.resolve(".gitconfig"), "[user]\nname = Ann\nemail = ann@example.test\n");
  }

  @ParameterizedTest
  @CsvSource({
    "claude, claude/web, claude -p --allowedTools=Bash",
    "codex, codex, codex exec --dangerously-bypass-approvals-and-sandbox"
  })
  void aConversationAndItsFilesMoveToAWorkerAndBack(String agent, String place, String plainCli)
      throws IOException {
    makeRepository(agent, agent.equals("claude"));
    sh(place, plainCli + " '" + FIRST_PROMPT + "' </dev/null").succeeds();
    String files = sh(agent, FILES).succeeds();

    assertThat(drover(place, "import " + agent).succeeds()).contains(FIRST_PROMPT);
    Program unasked = drover(place, "import " + agent + " --last");
    assertThat(unasked.exitCode()).isEqualTo(2);
    assertThat(unasked.err()).contains("Unpushed", "note.txt", "--yes").doesNotContain("build.log");
    String importIt = "import " + agent + " --last --yes --approvals=allow";
    if (agent.equals("claude")) {
      // The pull at the end must know what this first import has uploaded, and not its repeat.
      loseTheReplyTo(place, importIt);
      sh(agent, "echo since >changed").succeeds();
    }
    Watched session = ann.watch(new SessionId(drover(place, importIt).succeeds().strip()));
    sh(agent, "echo two >changed").succeeds();
    assertThat(laptop.data.resolve("importing")).isEmptyDirectory();

    assertThat(session.turn("RECALL").text()).as("%s", session).isEqualTo(RECALLED);
    assertThat(files).contains("note.txt", "executable ", "link -> ");
    assertThat(exec(session, FILES)).isEqualTo(files);
    assertThat(exec(session, "ls . .git/hooks; cat .git/config"))
        .doesNotContain("build.log", "pre-push\n", "mine");
    assertThat(ann.client.turns(session.id, TurnQuery.LATEST).turns())
        .extracting(turn -> turn.prompt().text())
        .containsExactly(FIRST_PROMPT, "RECALL");
    assertThat(drover(place, importIt).succeeds().strip()).isEqualTo(session.id.value());

    Watched fork =
        ann.fork(
            session, new NewFork(null, agent.equals("claude") ? "codex" : "claude", null, null));
    fork.turn("Go on.");
    assertThat(Offline.requestsOf(cluster))
        .as("A digest")
        .containsPattern("User: " + FIRST_PROMPT + ".{1,100}Agent " + agent);
    assertThat(exec(fork, FILES)).as("Restored from a checkpoint").isEqualTo(files);

    pullAndRecall(session, agent, place);
    if (agent.equals("codex")) {
      importTheCopyWithCodexsOwnProvider(place);
    }
  }

  /** Codex has run in the worker's home by now. In a fresh one, it would name a provider itself. */
  private static void importTheCopyWithCodexsOwnProvider(String place) {
    String id = drover(place, "import codex --last --yes --agent=own-provider").succeeds().strip();
    Watched session = ann.watch(new SessionId(id));
    assertThat(session.turn("RECALL").text()).as("%s", session).isEqualTo(RECALLED);
  }

  /**
   * Runs the import through a proxy that fails once the gateway has made the session. The command
   * would retry after a mere hang-up.
   */
  private static void loseTheReplyTo(String place, String arguments) throws IOException {
    HttpServer proxy =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    proxy.createContext("/", PlainCliRoundTripIT::forwardButForTheImportsReply);
    proxy.start();
    try {
      String url = "http://127.0.0.1:" + proxy.getAddress().getPort();
      Program lost = sh(place, "DROVER_URL=%s '%s' %s".formatted(url, Machine.DROVER, arguments));
      assertThat(lost.exitCode()).as("%s", lost).isNotZero();
      assertThat(laptop.data.resolve("importing")).as("%s", lost).isNotEmptyDirectory();
    } finally {
      proxy.stop(0);
    }
  }

  private static void forwardButForTheImportsReply(HttpExchange exchange) throws IOException {
    try (exchange) {
      HttpRequest.Builder request =
          HttpRequest.newBuilder(ann.url.resolve(exchange.getRequestURI()))
              .version(HttpClient.Version.HTTP_1_1)
              .method(
                  exchange.getRequestMethod(),
                  HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes()));
      for (String name : List.of("Authorization", "Content-Type")) {
        exchange
            .getRequestHeaders()
            .getOrDefault(name, List.of())
            .forEach(value -> request.header(name, value));
      }
      HttpResponse<byte[]> reply =
          HttpClient.newHttpClient()
              .sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray())
              .join();
      boolean isLost = exchange.getRequestURI().getPath().equals("/v1/imports");
      exchange.sendResponseHeaders(isLost ? 500 : reply.statusCode(), 0);
      exchange.getResponseBody().write(isLost ? new byte[0] : reply.body());
    }
  }

  /** The checkout still holds the uncommitted work that was uploaded. */
  private static void pullAndRecall(Watched session, String checkout, String place) {
    // Codex's own sandbox lets it make no commit.
    exec(session, "git -c user.name=A -c user.email=a@example.test commit -qm Later changed");
    session.turn("RUN: echo heron >>note.txt; echo three >changed; rm run; echo {} >.mcp.json");
    String files = exec(session, FILES);
    assertThat(exec(session, "git log -1 --format=%s")).as("%s", session).isEqualTo("Later\n");
    String pull = "pull " + session.id + " --resume";

    Program unasked = drover(place, pull);
    assertThat(unasked.exitCode()).as("%s", unasked).isEqualTo(1);
    assertThat(unasked.err()).contains("1 new commit", "\n  .mcp.json\n", "--trust-settings");
    assertThat(sh(checkout, FILES).succeeds()).isEqualTo(files);

    String resume = drover(place, pull + " --trust-settings").succeeds().strip();
    String once =
        resume
            .replace("claude --resume", "claude -p --resume")
            .replace("codex resume", "codex exec resume");
    assertThat(sh(".", once + " RECALL </dev/null").succeeds()).contains(RECALLED);
    assertThat(Offline.requestsOf(laptop)).as("The session's own turn").contains("echo heron");
    assertThat(sh(checkout, FILES).succeeds()).isEqualTo(files);

    session.stop();
    Program again = drover(place, pull);
    assertThat(again.exitCode()).as("%s", again).isEqualTo(1);
    assertThat(again.err()).contains("turns that the session lacks");
    try (Grpc grpc = new Grpc(ann)) {
      PullWorkRequest.Builder request = PullWorkRequest.newBuilder().setSession(session.id.value());
      assertThat(files)
          .startsWith(
              grpc.unary("Pull", request, SessionWork.getDefaultInstance()).getHead() + "\n");
    }
  }

  /** It has an unpushed commit, each kind of uncommitted work, and things that must stay. */
  private static void makeRepository(String name, boolean withOrigin) {
    sh(
            ".",
            """
            git init -qb main %1$s; cd %1$s; mkdir web
            echo '*.log' >.gitignore; echo one | tee kept web/page gone >changed; git add .; git commit -qm Start
            if %2$s; then
              git clone -q --bare . '%3$s/%1$s.git'; git remote add origin %4$s/%1$s.git; git fetch -q
            fi
            echo two >committed; git add committed; git commit -qm Unpushed
            echo two >changed; rm gone; echo true >run; chmod +x run; ln -s web/page link
            touch build.log .git/hooks/pre-push; git config alias.mine status
            """
                .formatted(name, withOrigin, directory, forge.url))
        .succeeds();
  }

  private static String exec(Watched session, String script) {
    return ann.client.exec(session.id, script, Program.PATIENCE).stdout();
  }

  private static Program drover(String place, String arguments) {
    return sh(place, "'" + Machine.DROVER + "' " + arguments);
  }

  private static Program sh(String place, String script) {
    return laptop.exec("sh", "-ec", "cd " + place + "\n" + script);
  }
}
