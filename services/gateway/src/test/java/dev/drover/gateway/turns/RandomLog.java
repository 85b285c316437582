package dev.drover.gateway.turns;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Access;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Check;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.CheckpointSaved;
import dev.drover.model.event.Payload.ControlRequested;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.Output;
import dev.drover.model.event.Payload.PlanUpdated;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.RewindStarted;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionReleased;
import dev.drover.model.event.Payload.SessionRewound;
import dev.drover.model.event.Payload.SessionShared;
import dev.drover.model.event.Payload.SessionUpdated;
import dev.drover.model.event.Payload.ToolCompleted;
import dev.drover.model.event.Payload.ToolOutput;
import dev.drover.model.event.Payload.ToolStarted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.SeqRange;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.session.Fold;
import dev.drover.model.session.Prompt;
import dev.drover.model.session.Rewinds;
import dev.drover.model.session.Session;
import dev.drover.model.session.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A random log that the fold accepts, with cancels, steers, crashes, rewinds and hand-offs, and the
 * story that it should be read as. Each text is a word such as {@code w17}, so that a reading in
 * any form can be checked by the order of its words.
 */
public final class RandomLog {
  private static final SessionId ID = new SessionId("s_1");
  private static final Pattern WORD = Pattern.compile("\\bw\\d+\\b");

  /** A turn as its writer meant it: its prompt's word, and then those of its items. */
  public static final class Told {
    public final List<List<String>> items = new ArrayList<>();
    public final String prompt;
    public String status = "running";
    public final String agent;
    public int cutTexts;
    public boolean saved;
    public boolean takenBack;

    Told(String prompt, String agent) {
      this.prompt = prompt;
      this.agent = agent;
    }

    public List<String> words() {
      return Stream.concat(Stream.of(prompt), items.stream().flatMap(List::stream)).toList();
    }
  }

  public final List<Entry> entries = new ArrayList<>();

  /** The session after each entry. */
  public final List<Session> states = new ArrayList<>();

  public final List<Told> story = new ArrayList<>();

  private final Random random;

  /** The words of each open message and call, by its id. */
  private final Map<String, List<String>> messages = new LinkedHashMap<>();

  private final Map<String, List<String>> calls = new LinkedHashMap<>();

  /**
   * For each turn that has ended: the session then, and the turns that were in its conversation.
   */
  private final List<Map.Entry<Session, List<Told>>> ends = new ArrayList<>();

  private Told current;
  private int words;

  public RandomLog(long seed) {
    random = new Random(seed);
    add(
        new SessionCreated(
            Settings.of("first", true), random.nextBoolean() ? prompt(false) : null, "ann"),
        null);
    while (entries.size() < 150) {
      step();
    }
    if (session().turn() != null && random.nextBoolean()) {
      crash();
    }
  }

  public static List<String> wordsIn(String text) {
    return WORD.matcher(text).results().map(MatchResult::group).toList();
  }

  public Session session() {
    return states.get(states.size() - 1);
  }

  public List<PublishedEvent> published() {
    return entries.stream()
        .map(
            entry ->
                PublishedEvent.ofRecord(
                    entry.seq(), entry.event().type(), EventCodec.encode(entry.event())))
        .toList();
  }

  private void step() {
    Session.Turn running = session().turn();
    switch (random.nextInt(running == null ? 7 : 24)) {
      case 0 -> add(prompt(false), null);
      case 1 -> cancel();
      case 2 -> handOff();
      case 3 -> add(new SessionShared("bob", Access.VIEW, "ann"), null);
      default -> {
        if (session().canRewind() && !ends.isEmpty() && random.nextBoolean()) {
          rewind();
        } else if (running == null) {
          start();
        } else {
          work(running.id());
        }
      }
    }
  }

  private void work(PromptId turn) {
    switch (random.nextInt(20)) {
      case 0, 1, 2, 3 -> {
        String id = anyOf(messages);
        add(new MessageDelta(id, wordOf(messages, id)), turn);
      }
      case 4, 5 -> {
        String id = anyOf(messages);
        wordOf(messages, id);
        add(new MessageCompleted(id, String.join(" ", messages.remove(id)) + " "), turn);
      }
      case 6, 7 -> {
        String id = "c" + entries.size();
        add(new ToolStarted(id, "Bash", "execute", wordOf(calls, id), null, null), turn);
      }
      case 8, 9, 10 ->
          calls.keySet().stream()
              .findFirst()
              .ifPresent(id -> add(new ToolOutput(id, wordOf(calls, id)), turn));
      case 11 ->
          calls.keySet().stream()
              .findFirst()
              .ifPresent(
                  id -> {
                    calls.remove(id);
                    add(new ToolCompleted(id, random.nextBoolean() ? "succeeded" : "failed"), turn);
                  });
      case 12 -> ask(turn);
      case 13 -> {
        PromptSubmitted steering = prompt(true);
        current.items.add(List.of(steering.text()));
        add(steering, turn);
      }
      case 14 -> add(new UsageUpdated(new Usage("m", entries.size(), 0, 0, 1, 0.5)), turn);
      case 15 ->
          add(
              new PlanUpdated(List.of(new PlanUpdated.Item("step " + entries.size(), "pending"))),
              turn);
      case 16 -> add(new Output(Channel.STDOUT, List.of(item()), false), turn);
      case 17 -> crash();
      case 18 -> check(turn);
      default ->
          end(
              random.nextInt(4) == 0
                  ? TurnCompleted.interrupted()
                  : TurnCompleted.succeeded("Done."),
              true);
    }
  }

  private void check(PromptId turn) {
    String id = "check";
    add(new CheckStarted(wordOf(calls, id), 1, 3), turn);
    for (int i = random.nextInt(3); i > 0; i--) {
      add(new CheckOutput(wordOf(calls, id)), turn);
    }
    switch (random.nextInt(3)) {
      case 0 -> crash();
      case 1 -> end(TurnCompleted.succeeded("Done.").withCheck(Check.exited(0, "")), true);
      default ->
          end(
              TurnCompleted.failed(Failure.CHECK_FAILED, "No.").withCheck(Check.exited(1, "")),
              true);
    }
  }

  private void ask(PromptId turn) {
    if (session().interactions().isEmpty()) {
      add(InteractionRequested.permission("i" + entries.size(), item(), null, null), turn);
    } else {
      add(
          InteractionResolved.of(session().interactions().get(0).id(), Decision.ALLOW, "ann"),
          turn);
    }
  }

  private void start() {
    if (session().queue().isEmpty()) {
      add(prompt(false), null);
    }
    if (session().lease() != null && session().lease().recall() != null) {
      add(new SessionReleased("updated"), null);
    }
    if (session().lease() == null) {
      append(event(new SessionAssigned("a", 1)).inEpoch(session().epoch() + 1));
    }
    Prompt next = session().queue().get(0);
    current = new Told(next.text(), session().settings().agent());
    story.add(current);
    add(new TurnStarted(), next.id());
  }

  private void rewind() {
    int number = requireNonNullElse(session().rewinds(), Rewinds.NONE).started() + 1;
    add(new RewindStarted(number, "ann"), null);
    if (session().lease() != null) {
      add(new SessionReleased(Rewinds.RELEASE), null);
    }
    Map.Entry<Session, List<Told>> end = ends.get(random.nextInt(ends.size()));
    List<SeqRange> ranges = new ArrayList<>(end.getKey().takenBack());
    ranges.add(new SeqRange(end.getKey().span().lastSeq(), session().span().lastSeq()));
    int epoch = session().epoch();
    add(
        new SessionRewound(
            number,
            "ann",
            RewindScope.BOTH,
            new PromptId("p_0"),
            null,
            Rewinds.checkpointAfter(epoch, number),
            Rewinds.checkpointBefore(epoch, number),
            ranges,
            List.of()),
        null);
    story.forEach(
        told ->
            told.takenBack = !told.status.equals("cancelled") && !end.getValue().contains(told));
  }

  private void cancel() {
    session().queue().stream()
        .filter(prompt -> !prompt.steering())
        .findAny()
        .ifPresent(
            prompt -> {
              Told cancelled = new Told(prompt.text(), session().settings().agent());
              cancelled.status = "cancelled";
              story.add(cancelled);
              add(new ControlRequested(ControlRequested.Action.CANCEL, "ann", null), prompt.id());
              add(TurnCompleted.interrupted(), prompt.id());
            });
  }

  private void handOff() {
    int revision = session().revision() + 1;
    add(new SessionUpdated(Settings.of("agent" + revision, true), revision, "ann"), null);
  }

  private void crash() {
    end(
        new TurnCompleted(TurnStatus.LOST, null, new Failure("worker_lost", "It went away."), null),
        false);
    add(new SessionReleased("worker_lost"), null);
  }

  private void end(TurnCompleted end, boolean saves) {
    PromptId turn = session().turn().id();
    session()
        .interactions()
        .forEach(
            open -> add(InteractionResolved.of(open.id(), Decision.CANCELLED, "controller"), turn));
    List<PromptId> joined =
        session().queue().stream()
            .filter(prompt -> prompt.steering() && random.nextInt(3) > 0)
            .map(Prompt::id)
            .toList();
    if (saves) {
      add(
          new CheckpointSaved(new CheckpointId(session().epoch(), entries.size()), 1),
          joined.isEmpty() ? turn : joined.get(0));
    }
    joined.forEach(prompt -> add(end.withCheck(null), prompt));
    current.saved = saves;
    add(end, turn);
    current.status = end.status().name().toLowerCase(Locale.ROOT);
    current.cutTexts = messages.size();
    ends.add(Map.entry(session(), story.stream().filter(told -> !told.takenBack).toList()));
    messages.clear();
    calls.clear();
  }

  private String anyOf(Map<String, List<String>> open) {
    return open.isEmpty() || random.nextInt(4) == 0
        ? "m" + entries.size()
        : open.keySet().iterator().next();
  }

  /** A further word of an item, which is new if it has none yet. */
  private String wordOf(Map<String, List<String>> open, String id) {
    if (open.putIfAbsent(id, new ArrayList<>()) == null) {
      current.items.add(open.get(id));
    }
    open.get(id).add("w" + ++words);
    return "w" + words + " ";
  }

  private String item() {
    current.items.add(List.of("w" + ++words));
    return "w" + words;
  }

  private PromptSubmitted prompt(boolean steers) {
    return new PromptSubmitted(
        new PromptId("p_" + ++words), "w" + words, "ann", false, steers, List.of());
  }

  private void add(Payload data, PromptId turn) {
    boolean isOwned = !states.isEmpty() && session().lease() != null;
    append(event(data).inTurn(turn).inEpoch(isOwned ? session().epoch() : 0));
  }

  private Event event(Payload data) {
    return Event.of(
        ID, Instant.parse("2026-01-02T03:04:05.678Z").plusSeconds(entries.size()), data);
  }

  private void append(Event event) {
    Entry entry = new Entry(3L * entries.size() + 1, event);
    Verdict verdict = Fold.apply(states.isEmpty() ? null : session(), entry);
    assertThat(verdict).as("the verdict on %s", event).isInstanceOf(Verdict.Accepted.class);
    entries.add(entry);
    states.add(((Verdict.Accepted) verdict).next());
  }
}
