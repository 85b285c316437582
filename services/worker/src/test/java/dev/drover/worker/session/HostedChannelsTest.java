package dev.drover.worker.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.drover.agent.AgentDescriptor;
import dev.drover.agent.Feature;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.event.ChannelKind;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ChannelClosed;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.model.session.Order;
import dev.drover.model.session.Prompt;
import dev.drover.platform.channel.ChannelHub;
import dev.drover.platform.channel.Frame;
import dev.drover.platform.channel.FrameStream;
import dev.drover.platform.inbox.InboxMessage;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real commands in a hosted session, with the test for their gateway. */
@Timeout(60)
class HostedChannelsTest {
  private static final SessionId SESSION = new SessionId("s_1");
  private static final Incarnation GATEWAY = new Incarnation("g1", 2);
  private static final Failure LEFT = new Failure("cancelled", "Its client has left.");

  @TempDir Path directory;
  @AutoClose private TestWorker worker;
  @AutoClose private ChannelHub gateway;

  @AutoClose("shutdownNow")
  private final ExecutorService loop = Executors.newSingleThreadExecutor();

  private int lastOrder;
  private int closed;

  @BeforeEach
  void start() {
    worker = new TestWorker(directory, "w1");
    gateway = new ChannelHub(GATEWAY::rank, worker.wire, TestWorker.KEYS);
  }

  @Test
  void aCommandRunsWithNoAgentAndItsChangeIsSavedBeforeItCloses() {
    open(Workspace.SCRATCH);
    Client client = exec("cat >notes; echo out; echo err >&2; exit 3", null);
    client.awaitReady();
    client.send(new Frame(Frame.Type.DATA, "typed".getBytes(UTF_8)));
    client.send(Frame.of(new ChannelRequest.Eof()));

    assertThat(awaitClosed()).isEqualTo(new ChannelClosed(client.id, 3, null, false, false));
    assertThat(client.awaitExit()).isEqualTo("out\n|err\n|3");
    assertThat(worker.events())
        .map(Event::type)
        .containsExactly("checkpoint.saved", "channel.closed");

    Client reader = exec("cat notes", null);
    assertThat(reader.awaitExit()).isEqualTo("typed||0");
    assertThat(awaitClosed().unchanged()).isTrue();
  }

  @Test
  void onlyACommandThatWaitsForTheWorkspaceIsToldSo() {
    open(Workspace.SCRATCH);
    Client first = exec("true", null);
    first.awaitExit();
    Client second = exec("true", null);
    second.awaitExit();

    assertThat(first.waits).containsExactly("The worker is getting the workspace ready.");
    assertThat(second.waits).isEmpty();
  }

  @Test
  void aCommandGetsNoKeyOfTheModelsAndShowsNoSecret() {
    open(Workspace.SCRATCH);

    assertThat(exec("echo \"[$LLM_API_KEY] $KEY\"", null).awaitExit())
        .startsWith("[] REDACTED")
        .doesNotContain(TestWorker.SECRET);
  }

  @Test
  void aTimeoutAndASignalHaveTheirExitCodes() {
    open(Workspace.SCRATCH);

    assertThat(exec("sleep 60", Duration.ofMillis(50)).awaitExit()).isEqualTo("||143 timed out");
    assertThat(exec("kill -KILL $$", null).awaitExit()).isEqualTo("||137");
  }

  @Test
  void aClientThatTakesNothingHoldsUpTheCommandAndLosesNoByte() {
    open(Workspace.SCRATCH);
    Client client = new Client();
    client.takes = false;
    start(client, "head -c 8000000 /dev/zero", null);
    await().until(() -> client.stdout.size() >= FrameStream.WINDOW_BYTES - 64 * 1024);
    exec("true", null).awaitExit();
    assertThat(client.stdout.size()).isLessThan(2 * FrameStream.WINDOW_BYTES);

    client.takeAll();

    assertThat(client.awaitExit()).hasSize(8_000_000 + "||0".length());
  }

  @Test
  void nothingRunsForAGatewayThatDoesNotAnswer() {
    open(Workspace.SCRATCH);
    order(new Order.StartChannel(execOf("ch_unheard", "touch ran", null)));
    order(new Order.EndChannel("ch_unheard", LEFT));

    assertThat(awaitClosed()).isEqualTo(new ChannelClosed("ch_unheard", null, LEFT, true, false));
    assertThat(exec("ls", null).awaitExit()).isEqualTo("||0");
  }

  @Test
  void aStopEndsTheCommandAndSavesItsWorkBeforeTheRelease() {
    open(Workspace.SCRATCH);
    Client client = exec("echo half >work; echo $$; exec sleep 60", null);
    await().until(() -> client.stdout.size() > 0);

    order(new Order.Stop());

    worker.awaitEvent(Payload.SessionReleased.class, 1);
    assertThat(worker.events())
        .map(Event::type)
        .containsExactly("checkpoint.saved", "channel.closed", "session.released");
    assertThat(awaitClosed().error().message()).isEqualTo("The session was stopped.");
    assertThat(ProcessHandle.of(Long.parseLong(client.stdout.toString(UTF_8).strip()))).isEmpty();
  }

  @Test
  void aCommandRunsBesideATurnAndLeavesItsChangeToThatTurnsCheckpoint() {
    open(Workspace.SCRATCH);
    order(new Order.Run(Prompt.of("until [ -e go ]; do sleep 0.02; done")));

    assertThat(exec("true", null).awaitExit()).isEqualTo("||0");
    assertThat(awaitClosed().unchanged()).isFalse();
    assertThat(worker.events()).map(Event::type).doesNotContain("checkpoint.saved");
    exec("touch go", null);
    assertThat(worker.awaitEvent(TurnCompleted.class, 1).status()).isEqualTo(TurnStatus.SUCCEEDED);
  }

  @Test
  void aSetUpCommandThatFailsKeepsNobodyOut() {
    open(Json.with(Workspace.SCRATCH, "setup", "echo why >log; false"));

    assertThat(exec("cat log", null).awaitExit()).isEqualTo("why\n||0");
  }

  @Test
  void aWorkspaceThatCannotBeMadeIsTheChannelsError() {
    open(Workspace.cloneOf(directory.resolve("missing").toString()));
    exec("true", null);

    assertThat(awaitClosed().error().message()).contains("missing");
  }

  @Test
  void onlyAnAgentThatRemembersIsToldTheNews() {
    AgentDescriptor forgetful = AgentDescriptor.of("bot", "test");
    Prompt prompt = Prompt.of("Go on.");
    List<String> news = List.of("ann used a terminal.");

    assertThat(PromptPreparer.withNews(prompt, news, forgetful)).isEqualTo(prompt);
    assertThat(
            PromptPreparer.withNews(prompt, news, forgetful.withFeatures(Set.of(Feature.RESUME)))
                .text())
        .startsWith("Go on.\n")
        .endsWith("\n- ann used a terminal.");
  }

  private void open(Workspace workspace) {
    order(
        new Order.Open(
            Json.with(Settings.of("shell", true), "workspace", workspace), null, 0, null));
  }

  private Client exec(String command, Duration timeout) {
    return start(new Client(), command, timeout);
  }

  private Client start(Client client, String command, Duration timeout) {
    client.stream = gateway.open(ChannelHub.nameOf(SESSION, client.id), null, loop, client).join();
    order(new Order.StartChannel(execOf(client.id, command, timeout)));
    return client;
  }

  private static ChannelOpened execOf(String id, String command, Duration timeout) {
    return new ChannelOpened(
        id, ChannelKind.EXEC, "ann", command, timeout, null, null, false, GATEWAY);
  }

  private ChannelClosed awaitClosed() {
    return worker.awaitEvent(ChannelClosed.class, ++closed);
  }

  private void order(Order.Task task) {
    worker.sessions.route(
        new InboxMessage(
            InboxMessage.FORMAT,
            1,
            SESSION,
            1,
            new InboxMessage.TakeOrder(new Order(++lastOrder, task), 0)));
  }

  private final class Client implements FrameStream.Listener {
    final String id = "ch_" + Ids.random();
    final ByteArrayOutputStream stdout = new ByteArrayOutputStream();
    final List<String> waits = new ArrayList<>();
    private final ByteArrayOutputStream stderr = new ByteArrayOutputStream();
    private final List<Frame> untaken = new ArrayList<>();
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final CompletableFuture<ChannelReply.Exit> exit = new CompletableFuture<>();
    volatile FrameStream stream;
    volatile boolean takes = true;

    void awaitReady() {
      ready.join();
    }

    String awaitExit() {
      ChannelReply.Exit end = exit.join();
      return "%s|%s|%d%s"
          .formatted(
              stdout.toString(UTF_8),
              stderr.toString(UTF_8),
              end.exitCode(),
              end.timedOut() ? " timed out" : "");
    }

    void send(Frame frame) {
      loop.execute(() -> stream.send(frame));
    }

    void takeAll() {
      loop.execute(
          () -> {
            takes = true;
            untaken.forEach(stream::consumed);
          });
    }

    @Override
    public void onFrame(Frame frame) {
      switch (frame.type()) {
        case HELLO -> stream.send(Frame.of(Frame.Type.START));
        case DATA -> stdout.writeBytes(frame.body());
        case STDERR -> stderr.writeBytes(frame.body());
        default -> {
          ChannelReply reply = Json.read(frame.body(), ChannelReply.class);
          if (reply instanceof ChannelReply.Ready) {
            ready.complete(null);
          } else if (reply instanceof ChannelReply.Waiting waiting) {
            waits.add(waiting.reason());
          } else if (reply instanceof ChannelReply.Exit end) {
            exit.complete(end);
          }
        }
      }
      if (takes) {
        stream.consumed(frame);
      } else {
        untaken.add(frame);
      }
    }

    @Override
    public void onRoom() {}

    @Override
    public void onFailure(DroverException why) {
      exit.completeExceptionally(why);
    }
  }
}
