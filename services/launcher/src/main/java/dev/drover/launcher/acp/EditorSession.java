package dev.drover.launcher.acp;

import static java.util.Objects.requireNonNull;

import dev.drover.client.DroverClient;
import dev.drover.client.Received;
import dev.drover.launcher.chat.Addressing;
import dev.drover.launcher.chat.OpenWork;
import dev.drover.launcher.chat.StatusText;
import dev.drover.model.Daemons;
import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.NewPrompt;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session that is open in the editor. Its calls and its events take turns on one loop, so a
 * prompt's id is known before its first event is told, and a cancel never overtakes its prompt.
 */
final class EditorSession implements EventFollower.Listener {
  /** How long a prompt may wait for its turn before the user hears why. */
  private static final Duration EXPLAIN_WAIT_AFTER = Duration.ofSeconds(2);

  /** How the editor comes to the session. */
  enum Start {
    NEW,
    REPLAY,
    RESUME
  }

  private record Opened(
      @Nullable SessionId sessionId,
      List<SessionPickers.Picker> configOptions,
      SessionPickers.@Nullable Modes modes) {}

  /** Its thread ends when it is idle. Its queue holds the open calls, and one event. */
  private final Executor loop =
      new ThreadPoolExecutor(
          0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), Daemons.named("drover-acp-loop"));

  private final DroverClient client;
  private final Editor editor;
  private final SessionId id;
  private final PathMapper paths;
  private final EventFollower follower;
  private final OpenWork openWork;

  private final InteractionRelay interactions;
  private final OpenPrompts openPrompts = new OpenPrompts();
  private SessionPickers pickers;
  private EventTranslator translator;

  /** It was made for this editor, and nothing has been sent to it from here. */
  private volatile boolean blank;

  EditorSession(DroverClient client, Editor editor, SessionView session, PathMapper paths) {
    this.client = client;
    this.editor = editor;
    this.id = session.id();
    this.paths = paths;
    this.follower = new EventFollower(client, id, session.lastSeq(), loop);
    this.openWork = new OpenWork(session);
    this.translator =
        new EventTranslator(
            editor::show,
            client::download,
            paths,
            TurnPage.empty(session.agent(), !session.turns()));
    this.interactions =
        new InteractionRelay(
            editor, paths, loop, (asked, answer) -> client.answer(editor.session(), asked, answer));
    this.pickers = SessionPickers.of(session, client);
  }

  void begin(RpcCall call, Start start, boolean hasMcpServers) {
    post(
        call,
        () -> {
          blank = start == Start.NEW;
          if (start == Start.REPLAY) {
            follower.replay(entry -> translator.accept(entry, false));
          } else if (start == Start.RESUME) {
            TurnPage last = client.turns(id, TurnQuery.LATEST.withLimit(1));
            translator = new EventTranslator(editor::show, client::download, paths, last);
          }
          call.answer(
              new Opened(blank ? id : null, pickers.pickers(), pickers.modes().orElse(null)));
          editor.show(pickers.commands());
          if (blank && hasMcpServers) {
            editor.warn(
                "The editor's MCP servers do not reach a Drover session. Put them in a project, and pass --project.");
          }
          follow();
        });
  }

  /** It joins a running turn if the agent can be steered, and otherwise waits behind it. */
  void prompt(RpcCall call, List<ContentBlock> blocks) {
    post(
        call,
        () -> {
          PromptBuilder builder = new PromptBuilder(blocks, paths, client::upload);
          boolean steers = openWork.prompt().isPresent() && pickers.has(AgentFeature.STEER);
          NewPrompt typed = builder.prompt().steering(steers);
          PromptId prompt =
              requireNonNull(
                  client
                      .prompt(id, pickers.session().turns() ? Addressing.route(typed) : typed)
                      .id());
          blank = false;
          openPrompts.add(prompt, call);
          follow();
          setFirstTitle(builder.title());
          CompletableFuture.delayedExecutor(
                  EXPLAIN_WAIT_AFTER.toMillis(), TimeUnit.MILLISECONDS, loop)
              .execute(() -> orWarn(() -> explainWait(prompt, steers)));
        });
  }

  /** Takes back the editor's prompts, and interrupts the turn that it shows, whoever began it. */
  void cancel(RpcCall call) {
    post(
        call,
        () -> {
          interrupt(Stream.concat(openPrompts.cancel().stream(), openWork.prompt().stream()));
          call.done();
        });
  }

  void choose(RpcCall call, String picker, String value) {
    post(
        call,
        () -> {
          change(pickers.choose(picker, value, client));
          call.answer(
              call.method().equals("session/set_mode")
                  ? Map.of()
                  : Map.of("configOptions", pickers.pickers()));
        });
  }

  /** ACP has a close cancel the editor's own work. That of others goes on. */
  void close(RpcCall call) {
    post(call, () -> interrupt(openPrompts.cancel().stream()));
    leave().thenRun(call::done);
  }

  /** It is the empty thread that the editor shows, and no part of a history yet. */
  boolean isBlank() {
    return blank;
  }

  /** An editor makes a session for each panel that it opens, so one that was never used goes. */
  CompletableFuture<Void> leave() {
    return detach().thenRunAsync(() -> orWarn(this::deleteIfUnused), loop);
  }

  CompletableFuture<Void> detach() {
    return CompletableFuture.runAsync(
        () -> {
          follower.stop();
          interactions.withdrawAll();
          openPrompts.abandon(
              ErrorCode.DETACHED.exception("The session is no longer open in this thread."));
        },
        loop);
  }

  @Override
  public void onEvent(Received received) {
    Payload data = received.data();
    openWork.accept(received);
    translator.accept(
        new Entry(received.seq(), received.event()), openPrompts.isKnown(received.event()));
    openPrompts.accept(received.event());
    if (data instanceof InteractionResolved answer) {
      interactions.resolved(answer);
    } else if (data instanceof SessionParked && !openPrompts.isEmpty()) {
      editor.warn("Your prompt may be held until the session goes on: drover resume " + id);
    } else if (data instanceof AgentUpdated report) {
      change(pickers.with(report));
    } else if (data instanceof SessionUpdated && received.seq() > pickers.session().lastSeq()) {
      change(pickers.with(client.session(id)));
    }
    interactions.offer(openWork.forAPerson());
  }

  @Override
  public void onReconnecting() {
    // As a message, it would land in the middle of the agent's.
    if (editor.features().notices()) {
      editor.warn("The connection to Drover is lost. Reconnecting…");
    }
  }

  @Override
  public void onEnd(DroverException why) {
    interactions.withdrawAll();
    if (!ErrorCode.SESSION_STOPPED.matches(why)) {
      editor.warn(
          why.getMessage() + " The session goes on. To catch up, load it or send a prompt.");
    }
    openPrompts.abandon(why);
  }

  private void post(RpcCall call, Runnable step) {
    loop.execute(() -> call.attempt(step));
  }

  private void follow() {
    follower.start(this);
    interactions.offer(openWork.forAPerson());
  }

  private void change(SessionPickers next) {
    next.since(pickers).forEach(editor::show);
    pickers = next;
  }

  private void interrupt(Stream<PromptId> prompts) {
    if (pickers.session().turns()) {
      prompts.distinct().forEach(prompt -> orWarn(() -> client.interrupt(id, prompt)));
    } else {
      openPrompts.abandon(ErrorCode.CANCELLED.exception("A line agent has no turn to interrupt."));
    }
  }

  /** The gateway names a session only after a prompt that comes with its creation. */
  private void setFirstTitle(String title) {
    if (pickers.session().title() == null && !title.isEmpty()) {
      SessionChange named = Json.with(SessionChange.NONE, "title", title);
      orWarn(() -> change(pickers.with(client.update(id, named))));
    }
  }

  private void explainWait(PromptId prompt, boolean steers) {
    if (!openPrompts.isQueued(prompt)) {
      return;
    }
    SessionView now = client.session(id);
    Optional<String> holdup = StatusText.holdup(now);
    if (holdup.isPresent()) {
      editor.warn(holdup.get());
    } else if (now.turn() != null && !now.turn().equals(prompt) && !steers) {
      editor.warn("Your prompt waits for the running turn to end.");
    }
  }

  private void deleteIfUnused() {
    if (blank) {
      SessionView now = client.session(id);
      if (now.epoch() == 0
          && now.queue().isEmpty()
          && now.hold() == null
          && now.sharedWith().isEmpty()) {
        client.delete(id);
      }
    }
  }

  /** For a step whose failure no open call should end with. */
  private void orWarn(Runnable step) {
    try {
      step.run();
    } catch (DroverException e) {
      editor.warn(String.valueOf(e.getMessage()));
    }
  }
}
