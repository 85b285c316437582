package dev.drover.platform.log;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.DroverException;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.ConversationChange;
import dev.drover.model.conversation.TurnItem;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.event.Lineage;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnImported;
import dev.drover.model.event.SeqRange;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import dev.drover.model.session.Prompt;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.history.LogRecord;
import dev.drover.platform.history.StretchName;
import dev.drover.platform.kafka.Cluster;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Folds a session's records into its finished turns, so that a rejected record counts for nothing.
 * Those of a fork begin with the turns that it was made from. Only {@link #pastOf} gives those that
 * a rewind has taken back. Every method blocks.
 */
public final class TurnHistory {
  /** Past any model's context. The oldest turns go first. */
  private static final long MAX_WEIGHT = 48L << 20;

  private static final int MAX_ACTIONS = 30;
  private static final int ACTION_CHARS = 200;
  private static final Set<String> TOOL_CALLS = Set.of("tool.started", "tool.completed");

  /**
   * A session at the end of a turn.
   *
   * @param turn absent if its events have been trimmed, or are those of the session's original
   * @param turns up to that one
   */
  public record TurnEnd(@Nullable PromptId turn, Session state, List<TurnSummary> turns) {}

  /** A {@code session.rewound}, and the session just before it. */
  public record Rewind(SessionRewound event, Session before) {}

  /**
   * What a rewind is planned from.
   *
   * @param turns all that have finished, also those that were taken back
   * @param atTurn the session at the end of the turn that was asked for, if that was found
   * @param rewind the one that was asked for, if that was found
   */
  public record Past(List<TurnSummary> turns, @Nullable Session atTurn, @Nullable Rewind rewind) {}

  /**
   * What a reading looks for.
   *
   * @param turn by default the last one that was saved
   * @param rewind a number; by default that of the latest
   * @param readsOn past the end of that turn
   */
  private record Wanted(@Nullable PromptId turn, @Nullable Integer rewind, boolean readsOn) {}

  private record InheritedTurns(int v, List<TurnSummary> turns) {}

  private final Blobs blobs;
  private final Wanted wanted;
  private final Deque<TurnSummary> turns = new ArrayDeque<>();
  private final Map<String, String> actions = new LinkedHashMap<>();
  private final Map<PromptId, String> steering = new LinkedHashMap<>();
  private final Conversation conversation = new Conversation(TurnPage.empty("", false));
  private long weight;
  private @Nullable Session state;
  private @Nullable Prompt running;
  private @Nullable TurnEnd turnEnd;
  private int turnsSinceEnd;
  private @Nullable Rewind rewind;

  private TurnHistory(Cluster cluster, Blobs blobs, SessionId id, long firstSeq, Wanted wanted) {
    this.blobs = blobs;
    this.wanted = wanted;
    blobs
        .store()
        .fetch(inheritedTurnsKey(id))
        .ifPresent(
            fetched -> {
              try (fetched) {
                Json.read(Disk.read(fetched.file()), InheritedTurns.class)
                    .turns()
                    .forEach(this::add);
              }
            });
    new SessionRecords(cluster, blobs.store(), id).read(firstSeq, new Reading());
  }

  /** Oldest first. */
  public static List<TurnSummary> turnsOf(
      Cluster cluster, Blobs blobs, SessionId id, long firstSeq) {
    TurnHistory past = read(cluster, blobs, id, firstSeq, new Wanted(null, null, true));
    return inConversation(past.turns.stream(), past.state);
  }

  /** The end of that turn, or with none, of the last one that was saved. */
  public static Optional<TurnEnd> endOf(
      Cluster cluster, Blobs blobs, Session session, @Nullable PromptId turn) {
    TurnHistory past =
        read(
            cluster,
            blobs,
            session.id(),
            session.span().firstSeq(),
            new Wanted(turn, null, turn == null));
    Stream<TurnSummary> upToEnd =
        past.turns.stream().limit(Math.max(0, past.turns.size() - past.turnsSinceEnd));
    return Optional.ofNullable(past.turnEnd)
        .map(
            found ->
                new TurnEnd(found.turn(), found.state(), inConversation(upToEnd, found.state())));
  }

  /** With the end of that turn, and the rewind with that number, or with none the latest. */
  public static Past pastOf(
      Cluster cluster,
      Blobs blobs,
      Session session,
      @Nullable PromptId turn,
      @Nullable Integer rewind) {
    TurnHistory past =
        read(
            cluster,
            blobs,
            session.id(),
            session.span().firstSeq(),
            new Wanted(turn, rewind, true));
    return new Past(
        List.copyOf(past.turns),
        turn == null || past.turnEnd == null ? null : past.turnEnd.state(),
        past.rewind);
  }

  private static List<TurnSummary> inConversation(Stream<TurnSummary> turns, @Nullable Session at) {
    return turns
        .filter(turn -> at == null || !SeqRange.anyHolds(at.takenBack(), turn.seq()))
        .toList();
  }

  /** Stores the turns that a fork begins with. They are erased with it. */
  public static void storeForFork(Blobs blobs, SessionId fork, List<TurnSummary> turns) {
    blobs
        .store()
        .put(
            inheritedTurnsKey(fork),
            Json.bytes(new InheritedTurns(1, turns.stream().map(TurnSummary::inherited).toList())));
  }

  private static TurnHistory read(
      Cluster cluster, Blobs blobs, SessionId id, long firstSeq, Wanted wanted) {
    try {
      return new TurnHistory(cluster, blobs, id, firstSeq, wanted);
    } catch (DroverException e) {
      if (!ErrorCode.LOG_TRUNCATED.matches(e)) {
        throw e;
      }
      // A trim has overtaken the reading, and has left a snapshot or a cut to begin at.
      return new TurnHistory(cluster, blobs, id, firstSeq, wanted);
    }
  }

  private static String inheritedTurnsKey(SessionId session) {
    return Blobs.folderOf(session) + "inherited.json";
  }

  private static boolean matters(String type) {
    return !FactHeader.isInformative(type) || TOOL_CALLS.contains(type);
  }

  private final class Reading implements SessionRecords.Reader {
    @Override
    public void beginAt(Session snapshot) {
      state = snapshot;
      mark(null, snapshot);
    }

    @Override
    public boolean wants(StretchName stretch) {
      return !isFound() && stretch.mayHold(TurnHistory::matters);
    }

    @Override
    public void accept(LogRecord record) {
      if (isFound() || !record.isAccepted() || !matters(record.type())) {
        return;
      }
      Session before = state;
      Event event = record.event();
      Session after = EventRecords.refold(before, record.seq(), event);
      state = after;
      Entry entry = new Entry(record.seq(), event);
      if (event.data() instanceof TurnImported imported) {
        add(summaryOf(entry, imported, after));
        // The first checkpoint is of the last of these turns, so none can be asked for by name.
        mark(wanted.turn() == null ? event.turn() : null, after);
      } else if (before != null) {
        note(before, entry, after);
        if (event.data() instanceof SessionRewound rewound) {
          note(new Rewind(rewound, before), after);
        }
      } else {
        conversation.follow(entry);
        // A fork begins at the end of a turn.
        Lineage origin = after.settings().forkedFrom();
        mark(origin == null || wanted.turn() == null ? null : origin.turn(), after);
      }
    }

    private boolean isFound() {
      return !wanted.readsOn() && turnEnd != null;
    }
  }

  /** The conversation says what belongs to a turn, and the fold has its prompt and its agent. */
  private void note(Session before, Entry entry, Session after) {
    for (ConversationChange change : conversation.follow(entry)) {
      if (change instanceof ConversationChange.Started started) {
        running = before.queued(started.turn().id()).orElseThrow();
        actions.clear();
        steering.clear();
      } else if (change instanceof ConversationChange.ItemChanged changed) {
        note(changed.item(), before);
      } else if (change instanceof ConversationChange.Ended ended
          && before.isRunning(ended.turn().id())) {
        if (running != null) {
          TurnCompleted end = (TurnCompleted) blobs.wholeData(entry.event());
          add(
              new TurnSummary(
                  blobs.whole(running),
                  before.workingAgent(),
                  end.status(),
                  requireNonNullElse(end.text(), ""),
                  List.copyOf(actions.values()),
                  entry.seq(),
                  List.copyOf(steering.values())));
        }
        mark(ended.turn().id(), after);
      }
    }
  }

  private static TurnSummary summaryOf(Entry entry, TurnImported imported, Session session) {
    ImportedTurn turn = imported.turn();
    List<String> calls =
        turn.steps().stream()
            .filter(step -> step.tool() != null)
            .map(
                step ->
                    Text.oneLine(
                            step.tool() + " " + requireNonNullElse(step.title(), ""), ACTION_CHARS)
                        + " (%s)".formatted(requireNonNullElse(step.status(), TurnItem.UNFINISHED)))
            .toList();
    return new TurnSummary(
        Records.with(Prompt.of(turn.prompt()), "id", entry.event().turn()),
        session.workingAgent(),
        turn.status(),
        turn.answer(),
        calls.subList(Math.max(0, calls.size() - MAX_ACTIONS), calls.size()),
        entry.seq(),
        List.of());
  }

  /** A fork that names no turn takes the session as the rewind has left it. */
  private void note(Rewind latest, Session after) {
    if (wanted.rewind() == null || wanted.rewind() == latest.event().number()) {
      rewind = latest;
    }
    if (wanted.turn() == null) {
      mark(
          inConversation(turns.stream().filter(turn -> turn.seq() > 0), after).stream()
              .reduce((earlier, later) -> later)
              .map(last -> last.prompt().id())
              .orElse(null),
          after);
    }
  }

  private void note(TurnItem item, Session before) {
    ToolStarted tool = item.tool();
    if (tool != null) {
      String line =
          Text.oneLine(tool.name() + " " + requireNonNullElse(tool.title(), ""), ACTION_CHARS);
      actions.put(tool.call(), line + " (" + item.status() + ")");
      if (actions.size() > MAX_ACTIONS) {
        actions.remove(actions.keySet().iterator().next());
      }
    } else if (TurnItem.TAKEN.equals(item.status())) {
      before
          .queued(new PromptId(requireNonNull(item.id())))
          .ifPresent(joined -> steering.put(joined.id(), blobs.whole(joined).text()));
    }
  }

  private void mark(@Nullable PromptId turn, Session at) {
    // A prompt that has steered a turn stands for that turn.
    PromptId asked = wanted.turn();
    if (asked != null
        ? asked.equals(turn) || steering.containsKey(asked)
        : at.continuity().isSaved()) {
      turnEnd = new TurnEnd(turn, at, List.of());
      turnsSinceEnd = 0;
    }
  }

  private void add(TurnSummary latest) {
    turns.add(latest);
    turnsSinceEnd++;
    weight += latest.weight();
    while (weight > MAX_WEIGHT) {
      weight -= turns.remove().weight();
    }
  }
}
