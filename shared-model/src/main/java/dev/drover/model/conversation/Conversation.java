package dev.drover.model.conversation;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.model.PromptId;
import dev.drover.model.conversation.ConversationChange.Ended;
import dev.drover.model.conversation.ConversationChange.Queued;
import dev.drover.model.conversation.ConversationChange.Started;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionResumed;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnImported;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.SeqRange;
import dev.drover.model.internal.Records;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a session's accepted events, in their order, as turns.
 *
 * <ul>
 *   <li>A prompt is a queued turn, which takes its place in the conversation when it starts. If it
 *       ends without starting, it is cancelled, and never has an item.
 *   <li>A steering prompt is an item of the turn that it joins, so that turn has one end. If the
 *       turn ends without taking it, it is queued like any other.
 *   <li>Text that has streamed stays, and is marked as cut if the turn ends before it does.
 *   <li>A rewind removes no turn. It says anew which turns are taken back.
 *   <li>Every other item goes to the turn that started last.
 * </ul>
 *
 * <p>To follow a session, begin with its last page, and apply the events after that page's {@code
 * lastSeq}.
 */
public final class Conversation {
  /** Of what a tool prints, only so much of the end is kept. */
  private static final int TOOL_CHARS = 100_000;

  private final boolean lineAgent;
  private final int toolChars;
  private final List<ConversationChange> changes = new ArrayList<>();
  private List<TurnItem> opening;

  /** Those that have started or were cancelled. The latest that started lacks its items. */
  private final Map<PromptId, Turn> turns = new LinkedHashMap<>();

  private final Map<PromptId, Turn> queued = new HashMap<>();
  private @Nullable Turn latest;
  private Items items;
  private String agent;
  private List<SeqRange> takenBack;
  private long firstSeq;
  private long lastSeq;

  /** Goes on from where the page ends. */
  public Conversation(TurnPage page) {
    this(page, TOOL_CHARS);
  }

  /** Keeps so many characters of each tool's output. */
  public Conversation(TurnPage page, int toolChars) {
    this.toolChars = toolChars;
    lineAgent = page.lineAgent();
    agent = page.agent();
    takenBack = page.takenBack();
    firstSeq = page.firstSeq();
    lastSeq = page.lastSeq();
    opening = page.items();
    for (Turn turn : page.turns()) {
      (turn.status() == Turn.Status.QUEUED ? queued : turns).put(turn.id(), turn);
      latest = turn.hasStarted() ? turn : latest;
    }
    items =
        latest == null
            ? new Items(null, opening, toolChars, changes::add)
            : new Items(latest.id(), latest.items(), toolChars, changes::add);
    if (latest != null) {
      update(latest.withItems(List.of()));
    }
  }

  /** Takes the next event, and tells what it has changed. */
  public List<ConversationChange> apply(Entry entry) {
    changes.clear();
    if (entry.event().data() instanceof TurnImported imported) {
      ImportedEvents.of(entry, imported).forEach(this::read);
    } else {
      read(entry);
    }
    return List.copyOf(changes);
  }

  private void read(Entry entry) {
    lastSeq = entry.seq();
    Event event = entry.event();
    Payload data = event.data();
    items.apply(entry);
    if (data instanceof SessionCreated created) {
      agent = created.settings().agent();
    } else if (data instanceof SessionUpdated updated) {
      agent = updated.settings().agent();
    } else if (data instanceof SessionRewound rewound) {
      takenBack = rewound.takenBack();
    } else if (data instanceof TurnStarted started) {
      start(requireNonNull(event.turn()), started, entry);
    } else if (data instanceof TurnCompleted end) {
      complete(requireNonNull(event.turn()), end, entry);
    } else if (data instanceof UsageUpdated spent && isRunning(event.turn())) {
      update(Records.with(requireNonNull(latest), "usage", spent.usage().bounded()));
    } else if (data instanceof CheckpointSaved
        && event.turn() != null
        && latest != null
        && isRunning(latest.id())) {
      // That of a steered turn names the steering prompt, which ends first.
      update(Records.with(latest, "saved", true));
    }
    promptIn(data).ifPresent(prompt -> submit(prompt, entry));
  }

  /** Like {@link #apply}, for a printer: it keeps only what is still open, and so stays small. */
  public List<ConversationChange> follow(Entry entry) {
    List<ConversationChange> told = apply(entry);
    forgetSettled();
    return told;
  }

  /** All that has been read, with the queued prompts last, in the order in which they were sent. */
  public TurnPage page() {
    List<TurnItem> current = items.build();
    List<Turn> all =
        Stream.concat(
                turns.values().stream()
                    .map(turn -> isLatest(turn.id()) ? turn.withItems(current) : turn),
                queued.values().stream().sorted(Comparator.comparingLong(Turn::seq)))
            .toList();
    return new TurnPage(
            latest == null ? current : opening,
            all,
            false,
            firstSeq,
            lastSeq,
            agent,
            lineAgent,
            takenBack)
        .markedBy(takenBack);
  }

  /**
   * Gives the page, and begins the next. That has the latest turn and its open items again, but not
   * the text that has streamed so far.
   */
  public TurnPage takePage() {
    TurnPage page = page();
    forgetSettled();
    items.forgetPieces();
    firstSeq = lastSeq + 1;
    return page;
  }

  /** The prompt that an event brings. */
  public static Optional<PromptSubmitted> promptIn(Payload data) {
    if (data instanceof SessionCreated created) {
      return Optional.ofNullable(created.prompt());
    }
    if (data instanceof SessionResumed resumed) {
      return Optional.ofNullable(resumed.note());
    }
    return data instanceof PromptSubmitted prompt ? Optional.of(prompt) : Optional.empty();
  }

  private void submit(PromptSubmitted submitted, Entry entry) {
    TurnPrompt prompt = TurnPrompt.of(submitted, entry.event().full());
    if (lineAgent || (submitted.steer() && isRunning(entry.event().turn()))) {
      items.send(submitted.id(), prompt, entry);
    } else {
      enqueue(submitted.id(), prompt, entry.seq());
    }
  }

  private void enqueue(PromptId id, @Nullable TurnPrompt prompt, long seq) {
    Turn turn =
        new Turn(
            id,
            seq,
            Turn.Status.QUEUED,
            null,
            null,
            false,
            prompt,
            null,
            null,
            null,
            null,
            null,
            null,
            false,
            false,
            false,
            List.of());
    queued.put(id, turn);
    changes.add(new Queued(turn));
  }

  private void start(PromptId id, TurnStarted started, Entry entry) {
    Turn turn = running(id, started, entry, entry.event().time());
    begin(turn);
    changes.add(new Started(turn));
  }

  private void begin(Turn turn) {
    if (latest == null) {
      opening = items.build();
    } else {
      turns.put(latest.id(), latest.withItems(items.build()));
    }
    items = new Items(turn.id(), List.of(), toolChars, changes::add);
    update(turn);
  }

  private Turn running(PromptId id, TurnStarted started, Entry entry, @Nullable Instant startedAt) {
    Turn waiting = queued.remove(id);
    return new Turn(
        id,
        entry.seq(),
        Turn.Status.RUNNING,
        requireNonNullElse(started.agent(), agent),
        started.model(),
        started.agent() != null,
        waiting == null ? null : waiting.prompt(),
        startedAt,
        null,
        null,
        null,
        null,
        null,
        false,
        false,
        false,
        List.of());
  }

  private void complete(PromptId id, TurnCompleted end, Entry entry) {
    if (items.wasSent(id)) {
      items.settle(id, TurnItem.TAKEN, entry);
    } else if (queued.containsKey(id)) {
      Turn cancelled =
          ended(running(id, new TurnStarted(), entry, null), Turn.Status.CANCELLED, end, entry);
      turns.put(id, cancelled);
      changes.add(new Ended(cancelled));
    } else if (isRunning(id)) {
      end(end, entry, items.close());
    } else if (latest == null || !isRunning(latest.id())) {
      // The reading began within this turn, so its items stand before it.
      List<TurnItem> missed = items.close();
      begin(running(id, new TurnStarted(), entry, null));
      end(end, entry, missed);
    }
  }

  private void end(TurnCompleted end, Entry entry, List<TurnItem> missed) {
    Turn turn = ended(requireNonNull(latest), Turn.Status.valueOf(end.status().name()), end, entry);
    items.markEnd(entry);
    update(turn);
    changes.add(new Ended(turn));
    missed.forEach(
        item -> enqueue(new PromptId(requireNonNull(item.id())), item.prompt(), item.seq()));
  }

  private static Turn ended(Turn turn, Turn.Status status, TurnCompleted end, Entry entry) {
    return new Turn(
        turn.id(),
        turn.seq(),
        status,
        turn.agent(),
        turn.model(),
        turn.guest(),
        turn.prompt(),
        turn.startedAt(),
        entry.event().time(),
        end.text(),
        end.error(),
        end.usage() == null ? turn.usage() : end.usage().bounded(),
        end.check(),
        end.continues(),
        turn.saved(),
        false,
        List.of());
  }

  private void update(Turn turn) {
    latest = turn;
    turns.put(turn.id(), turn);
  }

  private void forgetSettled() {
    opening = List.of();
    turns.keySet().removeIf(id -> !isLatest(id));
    items.forgetSettled();
  }

  private boolean isLatest(@Nullable PromptId id) {
    return latest != null && latest.id().equals(id);
  }

  private boolean isRunning(@Nullable PromptId id) {
    return isLatest(id) && requireNonNull(latest).status() == Turn.Status.RUNNING;
  }
}
