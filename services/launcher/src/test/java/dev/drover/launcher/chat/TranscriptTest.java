package dev.drover.launcher.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.client.Received;
import dev.drover.launcher.chat.text.DiffColours;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.conversation.Conversation;
import dev.drover.model.conversation.TurnPage;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Check;
import dev.drover.model.event.Entry;
import dev.drover.model.event.Event;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.CheckOutput;
import dev.drover.model.event.Payload.CheckStarted;
import dev.drover.model.event.Payload.FileChanged;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.MessageCompleted;
import dev.drover.model.event.Payload.MessageDelta;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TranscriptTest {
  private static final TurnPage START = TurnPage.empty("own", false);

  private final List<Received> log = new ArrayList<>();

  private void add(String turn, Payload data) {
    Event event = Event.of(new SessionId("s_1"), Instant.EPOCH, data).inTurn(new PromptId(turn));
    log.add(new Received(log.size() + 1, event, Json.object()));
  }

  private void submit(String id) {
    add(id, PromptSubmitted.of(new PromptId(id), id, "ada"));
  }

  private void begin(String id) {
    submit(id);
    add(id, new TurnStarted());
  }

  /** What is printed on a pipe by a reader who joins after so many events. */
  private String joinedAfter(int events) {
    Conversation served = new Conversation(START);
    log.subList(0, events).forEach(event -> served.apply(new Entry(event.seq(), event.event())));
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(text, true, UTF_8);
    Transcript transcript = new Transcript(new StreamScreen(out, out), Event::data, served.page());
    log.subList(events, log.size()).forEach(transcript.replay());
    return text.toString(UTF_8);
  }

  private void assertReadsFromAnywhere(String expected) {
    for (int events = 0; events <= log.size(); events++) {
      assertThat(joinedAfter(events)).as("after %d events", events).isEqualTo(expected);
    }
  }

  @Test
  void eachCheckShowsItsAttemptItsOutputAndItsVerdict() {
    begin("fix");
    add("fix", new CheckStarted("make test", 1, 3));
    add("fix", new CheckOutput("1 \u001b[2Jfailed"));
    add(
        "fix",
        new TurnCompleted(
                TurnStatus.FAILED,
                "",
                new Failure(Failure.CHECK_FAILED, "It exited with 2."),
                new Usage(null, 7, 0, 0, 2, null))
            .withCheck(Check.exited(2, "1 failed")));
    add("again", new TurnStarted());
    add("again", new CheckStarted("make test", 2, 3));
    add("again", TurnCompleted.succeeded("").withCheck(Check.exited(0, "")));

    assertReadsFromAnywhere(
        """
      > fix
      ● Check, attempt 1 of 3: make test
      1 ␛[2Jfailed
      ✗ It exited with 2.
      7 tokens in, 2 out
      ● Check, attempt 2 of 3: make test
      ✓ The check passed.
      """);
  }

  @Test
  void aCancelledPromptHasNoAnswerAndAQueuedOneIsAboveItsOwn() {
    begin("first");
    submit("dropped");
    submit("second");
    add("dropped", TurnCompleted.interrupted());
    add("first", new MessageCompleted("m1", "One."));
    add("first", TurnCompleted.succeeded("One."));
    add("second", new TurnStarted());
    add("second", new MessageCompleted("m2", "Two."));

    assertThat(joinedAfter(0))
        .isEqualTo(
            "> first\n> (queued) dropped\n> (queued) second\n> (cancelled) dropped\nOne.\n> second\nTwo.\n");
    assertThat(joinedAfter(log.size()))
        .isEqualTo("> first\nOne.\n> (cancelled) dropped\n> second\nTwo.\n");
  }

  @Test
  void aLogNamesAttachmentsAndWhatTheAgentAsks() {
    add(
        "work",
        PromptSubmitted.of(new PromptId("work"), "Read it", "ada")
            .withAttachments(List.of(new Blob("b_1", 3, "text/plain", "notes.txt"))));
    add("work", new TurnStarted());
    add("work", InteractionRequested.permission("i", "rm notes.txt", null, null));
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    PrintStream out = new PrintStream(text, true, UTF_8);

    log.forEach(new Transcript(new StreamScreen(out, out), Event::data, START).asLog());

    assertThat(text.toString(UTF_8))
        .isEqualTo("> Read it\n  Attached: notes.txt (3 bytes, b_1)\nTurn work\n? rm notes.txt\n");
  }

  @Test
  void aSteeredTurnHasOneEndAndItsCutTextIsMarked() {
    begin("work");
    add(
        "work",
        new PromptSubmitted(
            new PromptId("steer"),
            "no prod",
            "ada",
            false,
            true,
            List.of(),
            null,
            null,
            null,
            null,
            null));
    add("work", new MessageDelta("m", "Half a "));
    add("work", new MessageDelta("m", "sent"));
    add("steer", TurnCompleted.failed("crash", "It crashed."));
    add("work", TurnCompleted.failed("crash", "It crashed."));

    assertReadsFromAnywhere(
        "> work\n> (steering) no prod\nHalf a sent\n! The turn ended before this text did.\n✗ It crashed.\n");
  }

  @Test
  void aGuestIsNamedAndSoIsTheSessionsOwnAgentAfterIt() {
    submit("a");
    add("a", new TurnStarted("guest", "big"));
    add("a", TurnCompleted.succeeded(""));
    begin("b");
    add("b", TurnCompleted.succeeded(""));
    begin("c");

    assertReadsFromAnywhere("> a\nguest (big) takes this turn.\n> b\nown takes this turn.\n> c\n");
  }

  @Test
  void aPipeGetsMarkdownAsWrittenAndNoDiffs() {
    begin("a");
    add("a", new MessageCompleted("m", "**b** \033[2J"));
    add("a", new FileChanged("f", "modified", "@@ -1 +1 @@\n-x\n+y\n"));

    assertReadsFromAnywhere("> a\n**b** ␛[2J\n  modified f\n");
  }

  @Test
  void aTerminalGetsEachDiffOnce() {
    RecordingCanvas canvas = new RecordingCanvas();
    LiveScreen screen = new LiveScreen(canvas, true);
    add("a", new FileChanged("approved", "modified", "@@ -1 +1 @@\n+x\n"));
    add("a", new FileChanged("other", "modified", "@@ -1 +1 @@\n+y\n"));

    screen.verbatim(DiffColours.ofRequest("? Allow\n  @@ -1 +1 @@\n  +x"));
    log.forEach(new Transcript(screen, Event::data, START));
    screen.draw("");

    assertThat(canvas.printed)
        .containsExactly(
            "? Allow",
            "  @@ -1 +1 @@",
            "  +x",
            "  modified approved",
            "  modified other",
            "  @@ -1 +1 @@",
            "  +y");
  }

  @Test
  void aPromptThatIsQueuedMeanwhileDoesNotBreakASentence() {
    RecordingCanvas canvas = new RecordingCanvas();
    LiveScreen screen = new LiveScreen(canvas, true);
    begin("a");
    add("a", new MessageDelta("m", "One **sen"));
    submit("b");
    add("a", new MessageDelta("m", "tence**"));

    log.forEach(new Transcript(screen, Event::data, START));
    screen.draw("Working");

    assertThat(canvas.printed).containsExactly("", "> a", "> (queued) b");
    assertThat(canvas.open).containsExactly("One sentence", "Working");
  }
}
