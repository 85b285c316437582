package dev.drover.launcher.commands;

import dev.drover.client.EventFeed;
import dev.drover.client.History;
import dev.drover.client.Received;
import dev.drover.launcher.chat.CheckPrinter;
import dev.drover.launcher.chat.OpenWork;
import dev.drover.launcher.chat.StatusText;
import dev.drover.launcher.chat.StreamScreen;
import dev.drover.launcher.chat.Transcript;
import dev.drover.model.Text;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.SessionParked;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Waits for a session's work to end. */
@Command(
    name = "wait",
    description =
        "Wait until no prompt is running or queued, or a failure holds the queue. Prints the last answer, and exits with 0 only if that turn succeeded.")
public final class WaitCommand implements Callable<Integer> {
  /** Who parks a session for its {@code onFailure}. */
  private static final String CONTROLLER = "controller";

  @Mixin private SessionArguments sessions = new SessionArguments();

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "Give up after this long in all, such as 30s.")
  private @Nullable Duration timeout;

  @Option(names = "--json", description = "Print the last turn.completed event as JSON.")
  private boolean json;

  private String explained = "";

  /** Completes once the timeout is over, which is one for all the sessions. */
  private final CompletableFuture<Void> gaveUp = new CompletableFuture<>();

  @Override
  public Integer call() {
    sessions.forEach(id -> await(sessions.client().session(id)));
    return 0;
  }

  private void await(SessionView view) {
    explained = "";
    if (sessions.areSeveral() && !json) {
      System.out.println("==> " + view.id() + " <==");
    }
    OpenWork openWork = new OpenWork(view);
    Optional<Received> earlier =
        openWork.prompt().isEmpty() || isHeldAfterFailure(view)
            ? lastTurnOf(view)
            : Optional.empty();
    if (view.state() != SessionState.STOPPED) {
      // Between a turn and its follow-up, the queue can be empty.
      earlier.map(Received::event).ifPresent(openWork::expectFollowUp);
    }
    CheckPrinter checks = new CheckPrinter(new StreamScreen(System.err, System.err));
    Received last = awaitRest(view, openWork, checks).or(() -> earlier).orElse(null);
    if (last == null
        || !(sessions.client().wholeData(last.event()) instanceof TurnCompleted turn)) {
      return;
    }
    if (last.seq() <= view.lastSeq() && turn.check() != null) {
      checks.verdict(turn.check());
    }
    if (json) {
      System.out.println(Json.text(last.json()));
    } else if (turn.text() != null && !turn.text().isEmpty()) {
      System.out.println(Text.printable(turn.text()).stripTrailing());
    }
    if (turn.status() != TurnStatus.SUCCEEDED) {
      throw ErrorCode.TURN_FAILED.exception(Transcript.whyNot(turn));
    }
  }

  /** Returns the last turn that ended during the wait. */
  private Optional<Received> awaitRest(SessionView view, OpenWork openWork, CheckPrinter checks) {
    Optional<Received> last = Optional.empty();
    Set<String> hinted = new HashSet<>();
    if (openWork.prompt().isPresent()) {
      explainWait(view);
    }
    if (isHeldAfterFailure(view)) {
      return last;
    }
    try (EventFeed feed = sessions.client().follow(view.id(), view.lastSeq())) {
      if (timeout != null) {
        gaveUp
            .completeOnTimeout(null, timeout.toMillis(), TimeUnit.MILLISECONDS)
            .thenRun(feed::close);
      }
      while (openWork.prompt().isPresent()) {
        openWork.forAPerson().stream()
            .filter(open -> hinted.add(open.id()))
            .forEach(open -> hint(view, open));
        Received event =
            feed.next()
                .orElseThrow(
                    () ->
                        ErrorCode.TIMEOUT.exception(
                            "The session is still at work. Wait longer, or interrupt it."));
        openWork.accept(event);
        checks.accept(event.data());
        if (event.data() instanceof TurnCompleted) {
          last = Optional.of(event);
        } else if (OpenWork.mayChangeTheWait(event.data()) && openWork.prompt().isPresent()) {
          explainWait(sessions.client().session(view.id()));
        }
        if (event.data() instanceof SessionParked parked && CONTROLLER.equals(parked.by())) {
          return last.or(() -> lastTurnOf(view));
        }
      }
    }
    return last;
  }

  /** Nothing more runs until a person has seen to the failure, so that is the result. */
  private static boolean isHeldAfterFailure(SessionView view) {
    return view.hold() != null && CONTROLLER.equals(view.hold().by());
  }

  private void explainWait(SessionView now) {
    if (now.hold() != null || now.activity().resumeAt() != null) {
      StatusText.holdup(now)
          .filter(why -> !why.equals(explained))
          .ifPresent(
              why -> {
                explained = why;
                System.err.println(Text.printable(why));
              });
    }
  }

  private static void hint(SessionView view, InteractionRequested open) {
    System.err.printf(
        "It asks: %s. Reply with: drover answer %s%n", Text.oneLine(open.title(), 100), view.id());
  }

  private Optional<Received> lastTurnOf(SessionView view) {
    for (long before = view.lastSeq() + 1; ; ) {
      History page =
          sessions
              .client()
              .events(
                  view.id(),
                  Map.of("before", String.valueOf(before), "limit", "100", "deltas", "false"));
      Optional<Received> last =
          page.events().stream()
              .filter(event -> event.data() instanceof TurnCompleted)
              .reduce((first, second) -> second);
      if (last.isPresent() || !page.more()) {
        return last;
      }
      before = page.events().get(0).seq();
    }
  }
}
