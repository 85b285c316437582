package dev.drover.gateway.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.loop.Faults;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.store.AppendOutcome;
import dev.drover.gateway.store.Change;
import dev.drover.gateway.store.EventRange;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.event.Event;
import dev.drover.model.event.EventCodec;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.PromptSubmitted;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * What a test of a gateway's feature stands on: an event loop, a clock and a log, with no broker.
 * Its methods block, so call them from the test's own thread.
 */
public final class GatewayRig implements AutoCloseable {
  public final TestLoop loop = new TestLoop();
  public final TestClock clock = new TestClock();
  public final Faults faults = new Faults(clock);
  public final MemorySessionLog log;

  /** Shared by the gateways on this log. */
  public final MemoryTopic batches = new MemoryTopic();

  public final Blobs blobs;

  /** What escaped to the event loop. A test that expects some must clear it. */
  public final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

  /** Gets each change on the store's thread, as the log files do. */
  volatile Consumer<Change> mirror = change -> {};

  public GatewayRig(Path directory) {
    Futures.onUncaught(loop.context(), uncaught::add);
    blobs = new Blobs(new DirectoryStore(directory.resolve("blobs")));
    log =
        new MemorySessionLog(
            loop.context(),
            directory.resolve("replica.db"),
            blobs.store(),
            change -> mirror.accept(change),
            faults,
            uncaught::add);
  }

  /** Settings with these JSON members added, such as {@code "title":"x"}. */
  public static Settings settings(String members) {
    ObjectNode settings = (ObjectNode) Json.tree(Settings.of("mock", true));
    settings.setAll(Json.read(("{" + members + "}").getBytes(UTF_8), ObjectNode.class));
    return Json.convert(settings, Settings.class);
  }

  public static PromptSubmitted prompt(String id) {
    return PromptSubmitted.of(new PromptId(id), "Hello", "admin");
  }

  /** Creates a session of the user {@code admin}. See {@link #settings} for {@code members}. */
  public SessionId create(String id, String members) {
    SessionId session = new SessionId(id);
    append(session, new SessionCreated(settings(members), null, "admin"));
    return session;
  }

  public Event event(SessionId session, Payload data) {
    return Event.of(session, clock.instant(), data);
  }

  public Session append(SessionId session, Payload data) {
    return append(event(session, data));
  }

  /** Appends an event that the fold must accept, and returns the session after it. */
  public Session append(Event event) {
    AppendOutcome outcome = loop.await(() -> log.appendAsAnother(event));
    assertThat(outcome.rejection()).as("the rejection of %s", event.type()).isNull();
    return requireNonNull(outcome.session());
  }

  /** Waits until everything appended is read back, and all that this set off in turn. */
  public void settle() {
    List<Long> before;
    do {
      before = loop.get(log::readUpTo);
      loop.await(() -> log.catchUp().compose(read -> log.query(store -> true)));
      loop.await(log::catchUp);
    } while (!before.equals(loop.get(log::readUpTo)));
  }

  public Session session(SessionId id) {
    settle();
    return loop.await(() -> log.find(id)).orElseThrow();
  }

  /** The session's accepted events. */
  public List<Event> events(SessionId id) {
    settle();
    EventRange all = new EventRange(0, Long.MAX_VALUE, 10_000, false, true, Integer.MAX_VALUE);
    return loop.await(() -> log.query(store -> store.events(id, all))).events().stream()
        .map(PublishedEvent::tree)
        .map(json -> EventCodec.readPublished(json).event())
        .toList();
  }

  /** Fails if an exception escaped to the event loop, or ended the store. */
  @Override
  public void close() {
    List<Throwable> escaped = List.copyOf(uncaught);
    log.close();
    loop.close();
    assertThat(escaped).as("exceptions that nothing caught").isEmpty();
  }
}
