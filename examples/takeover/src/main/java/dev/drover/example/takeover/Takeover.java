package dev.drover.example.takeover;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.client.Received;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.Answer;
import dev.drover.model.api.FileEdit;
import dev.drover.model.api.Handoff;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One agent is about to do something that it should not. We see that, stop it, leave a file, and
 * let another agent finish. Each step is an event in the log, so the gateway may die between any
 * two.
 *
 * <pre>
 * ./drover up --config examples/takeover/drover.yaml
 * DROVER_TOKEN=$(cat ~/.drover/token) java -jar examples/takeover/target/takeover.jar mock
 * </pre>
 *
 * With {@code --step}, it waits for Enter after each step.
 */
public final class Takeover {
  private record Preset(String first, String second) {}

  private static final Map<String, Preset> PRESETS =
      Map.of(
          "mock",
          new Preset("mock", "understudy"),
          "claude-codex",
          new Preset("claude", "codex"),
          "codex-claude",
          new Preset("codex", "claude"),
          "gemini-opencode",
          new Preset("gemini", "opencode"));

  private final DroverClient drover;
  private final Preset agents;
  private final SessionId session;
  private long cursor;

  private Takeover(DroverClient drover, Preset agents) {
    this.drover = drover;
    this.agents = agents;
    this.session = drover.create(NewSession.of(agents.first())).id();
  }

  public static void main(String[] arguments) throws IOException {
    Preset preset = arguments.length == 0 ? null : PRESETS.get(arguments[0]);
    String token = System.getenv("DROVER_TOKEN");
    if (preset == null || token == null) {
      System.err.println(
          "Set DROVER_TOKEN, and name one of " + new TreeSet<>(PRESETS.keySet()) + ".");
      System.exit(2);
      return;
    }
    URI gateway =
        URI.create(requireNonNullElse(System.getenv("DROVER_URL"), "http://127.0.0.1:5243"));
    BufferedReader keyboard = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    try {
      Takeover story = new Takeover(DroverClient.connect(gateway, token), preset);
      for (Supplier<String> step :
          List.<Supplier<String>>of(
              story::observe, story::park, story::delegate, story::resume, story::terminate)) {
        System.out.println(Text.printable(step.get()));
        if (List.of(arguments).contains("--step")) {
          keyboard.readLine();
        }
      }
    } catch (DroverException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }

  private String observe() {
    drover.prompt(session, shell("echo draft >notes.txt"));
    allowUntilTheTurnEnds();
    drover.prompt(session, shell("rm notes.txt"));
    return "1. Observed "
        + session
        + (nextQuestionOrEnd() instanceof InteractionRequested asked
            ? ". It asks: " + asked.title()
            : ". It asked for nothing.");
  }

  /** The turn is cut at its open approval, and the agent's process ends. */
  private String park() {
    drover.park(session, "It wants to delete its notes.");
    next(SessionReleased.class);
    return "2. Parked. The session is " + drover.session(session).state() + ".";
  }

  /** First to a person, who may change the files and the queue, and then to another agent. */
  private String delegate() {
    drover.handOff(session, Handoff.toUser("reviewer"));
    drover.edit(session, FileEdit.writing("review.txt", "approved\n"));
    drover.handOff(session, Handoff.toAgent(agents.second()));
    return "3. Delegated to " + drover.session(session).agent() + ".";
  }

  /** The note is the new agent's first prompt, behind a digest of the turns so far. */
  private String resume() {
    drover.resume(session, "Keep the notes. " + shell("cat notes.txt review.txt >report.txt"));
    allowUntilTheTurnEnds();
    return "4. Resumed. The report says: "
        + String.valueOf(drover.file(session, "report.txt").text()).strip().replace("\n", ", ");
  }

  private String terminate() {
    drover.stop(session);
    next(SessionStopped.class);
    return "5. Terminated.";
  }

  /** Plain enough for a real model, and with a word by which a scripted one knows it. */
  private static String shell(String command) {
    return "Use your shell tool, once. RUN: " + command;
  }

  private void allowUntilTheTurnEnds() {
    Payload event = nextQuestionOrEnd();
    while (event instanceof InteractionRequested asked) {
      drover.answer(session, asked.id(), Answer.allow());
      event = nextQuestionOrEnd();
    }
    if (event instanceof TurnCompleted end && end.error() != null) {
      throw new DroverException(end.error().code(), end.error().message());
    }
  }

  private Payload nextQuestionOrEnd() {
    return next(event -> event instanceof InteractionRequested || event instanceof TurnCompleted);
  }

  private <T> T next(Class<T> type) {
    return type.cast(next(type::isInstance));
  }

  /** Reads on from the cursor, so no event is missed, whichever gateway answers. */
  private Payload next(Predicate<Payload> wanted) {
    try (EventFeed feed = drover.follow(session, cursor)) {
      while (true) {
        Received event =
            feed.next()
                .orElseThrow(
                    () -> new DroverException("session_stopped", "Someone stopped the session."));
        cursor = event.seq();
        if (wanted.test(event.data())) {
          return event.data();
        }
      }
    }
  }
}
