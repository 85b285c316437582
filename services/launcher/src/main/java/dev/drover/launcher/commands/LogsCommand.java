package dev.drover.launcher.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.client.DroverClient;
import dev.drover.client.EventFeed;
import dev.drover.client.History;
import dev.drover.client.Received;
import dev.drover.launcher.chat.Screen;
import dev.drover.launcher.chat.StreamScreen;
import dev.drover.launcher.chat.Transcript;
import dev.drover.launcher.chat.TurnPages;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Payload.SessionCreated;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints a session's transcript. */
@Command(name = "logs", description = "Print a session's transcript, with each turn's id.")
public final class LogsCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = {"-f", "--follow"},
      description = "Go on until the session stops.")
  private boolean follow;

  @Option(
      names = {"-n", "--lines"},
      paramLabel = "N",
      description = "Start with the last N lines.")
  private @Nullable Integer lines;

  @Option(
      names = "--after",
      paramLabel = "CURSOR",
      description = "Start after the event with this seq.")
  private @Nullable Long after;

  @Option(names = "--json", description = "Print each event as a line of JSON.")
  private boolean json;

  @Override
  public Integer call() {
    if (lines != null && lines < 0) {
      throw new UsageException("--lines cannot be negative.");
    }
    if (after != null && (after < 0 || lines != null)) {
      throw new UsageException(
          "--after takes a seq that is not negative, and cannot go with --lines.");
    }
    DroverClient client = session.client();
    SessionView view = session.view();
    boolean toldOfExpiry = false;
    if (after != null) {
      // It throws for a cursor that is ahead of the session, or has expired.
      client.events(view.id(), Map.of("after", after.toString(), "limit", "1"));
    } else if (client.events(view.id(), Map.of("tail", "1")).events().isEmpty()) {
      System.err.println("The session's events so far are no longer kept.");
      if (!follow) {
        return 0;
      }
      toldOfExpiry = true;
    }
    long cursor = lines == null ? requireNonNullElse(after, 0L) : printLast(lines, view);
    if (!follow && cursor >= view.lastSeq()) {
      return 0;
    }
    Screen screen = new StreamScreen(System.out, System.out);
    Consumer<Received> printer = printerOn(screen, view, cursor);
    try (EventFeed feed = client.follow(view.id(), cursor)) {
      while (follow || cursor < view.lastSeq()) {
        Optional<Received> next = feed.next();
        if (next.isEmpty()) {
          break;
        }
        if (cursor == 0
            && !toldOfExpiry
            && !(next.get().event().data() instanceof SessionCreated)) {
          System.err.println("The session's earlier events are no longer kept.");
        }
        printer.accept(next.get());
        cursor = next.get().seq();
      }
    }
    screen.endLine();
    return 0;
  }

  /** Reads backwards until it has enough lines, prints them, and returns the cursor after them. */
  private long printLast(int count, SessionView view) {
    List<Received> events = new ArrayList<>();
    List<String> printed = List.of();
    long before = view.lastSeq() + 1;
    try {
      for (boolean more = true; more && printed.size() <= count; ) {
        History page = session.client().events(view.id(), Map.of("before", String.valueOf(before)));
        events.addAll(0, page.events());
        before = events.isEmpty() ? before : events.get(0).seq();
        more = page.more();
        printed = render(events, view);
      }
    } finally {
      // Also the lines after a stretch that cannot be read.
      printed
          .subList(Math.max(0, printed.size() - count), printed.size())
          .forEach(System.out::println);
    }
    return view.lastSeq();
  }

  /** Unlike a conversation, it shows the id that names each turn to diff and fork. */
  private Consumer<Received> printerOn(Screen screen, SessionView view, long cursor) {
    DroverClient client = session.client();
    return json
        ? Transcript.json(screen)
        : new Transcript(screen, client::wholeData, TurnPages.upTo(client, view, cursor)).asLog();
  }

  private List<String> render(List<Received> events, SessionView view) {
    if (events.isEmpty()) {
      return List.of();
    }
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrintStream into = new PrintStream(text, true, UTF_8);
    events.forEach(printerOn(new StreamScreen(into, into), view, events.get(0).seq() - 1));
    return text.toString(UTF_8).lines().toList();
  }
}
