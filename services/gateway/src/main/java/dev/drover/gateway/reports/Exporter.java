package dev.drover.gateway.reports;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.ResultBlobs;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.FairExecutor;
import dev.drover.gateway.loop.Futures;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.gateway.store.EventPage;
import dev.drover.gateway.store.EventRange;
import dev.drover.gateway.store.PublishedEvent;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.EventCodec;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.Lifetime;
import dev.drover.platform.disk.Disk;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;

/** Writes all of a session's events that are kept into a blob. Used on the event loop. */
public final class Exporter {
  private static final int PAGE_EVENTS = 2000;
  private static final int PAGE_BYTES = 2 << 20;
  private static final FairExecutor.Shares SHARES =
      new FairExecutor.Shares("exports", 8, 2, Duration.ofMinutes(10));

  /** The forms of an export. */
  public enum Format {
    MARKDOWN,
    JSONL
  }

  private final Context context;
  private final SessionLog log;
  private final SessionLookup sessions;
  private final Blobs blobs;
  private final ResultBlobs results;
  private final FairExecutor exports;

  public Exporter(
      Context context, SessionLog log, SessionLookup sessions, Blobs blobs, ResultBlobs results) {
    this.context = context;
    this.log = log;
    this.sessions = sessions;
    this.blobs = blobs;
    this.results = results;
    this.exports = new FairExecutor(context, SHARES);
  }

  /** Up to the session's last event at this moment. */
  Future<Blob> export(SessionId id, Format format, Call call) {
    Lifetime lifetime = results.lifetimeFor(call);
    return sessions
        .latest(id)
        .compose(
            session ->
                exports.run(
                    call.requester(), () -> store(session, format, lifetime), results::release));
  }

  /** Blocks, as all the methods below do. */
  private Blob store(Session session, Format format, Lifetime lifetime) {
    Path draft = blobs.store().newDraft();
    try {
      // Files.newBufferedWriter would throw at half a surrogate pair, which an agent may print.
      // A writer whose last write is refused leaves its file open, so that is closed apart.
      try (OutputStream file = blobs.reserve().guard(Files.newOutputStream(draft));
          Writer out = new BufferedWriter(new OutputStreamWriter(file, UTF_8))) {
        write(session, format, out);
      }
      boolean isJson = format == Format.JSONL;
      return blobs
          .keeping(lifetime)
          .adopt(session.id(), draft, isJson ? "application/jsonl" : "text/markdown")
          .named(session.id() + (isJson ? ".jsonl" : ".md"));
    } catch (IOException e) {
      throw Disk.failure("write", draft, e);
    } finally {
      Disk.delete(draft);
    }
  }

  private void write(Session session, Format format, Writer out) throws IOException {
    boolean isJson = format == Format.JSONL;
    MarkdownTranscript markdown = new MarkdownTranscript(session);
    long oldest = await(() -> log.query(store -> store.oldestCursor(session.id())));
    out.write(isJson ? "" : markdown.heading(oldest > 0));
    EventRange all =
        new EventRange(oldest, session.span().lastSeq() + 1, PAGE_EVENTS, false, true, PAGE_BYTES);
    long cursor = oldest;
    EventPage page;
    do {
      EventRange rest = all.from(cursor);
      page = await(() -> log.queryStored(store -> store.events(session.id(), rest)));
      for (PublishedEvent event : page.events()) {
        JsonNode served = event.tree();
        long bytes = event.size() + served.at("/full/bytes").asLong();
        JsonNode whole = wholeOf((ObjectNode) served);
        out.write(
            isJson ? Json.text(whole) + "\n" : markdown.of(EventCodec.readPublished(whole), bytes));
        cursor = event.seq();
      }
    } while (page.more());
    out.write(isJson ? "" : markdown.end());
  }

  /** Asks on the event loop. An export that is stopped ends here, as its thread is interrupted. */
  private <T> T await(Supplier<Future<T>> query) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("The export was stopped");
    }
    return Futures.attemptOn(context, query).await();
  }

  /** The event with its whole data. If that blob has expired, it stays a preview, and says so. */
  private JsonNode wholeOf(ObjectNode json) {
    try {
      if (json.has("full")) {
        json.set(
            "data",
            Json.read(blobs.read(Json.convert(json.path("full"), Blob.class)), JsonNode.class));
        json.remove(List.of("full", "truncated"));
      }
    } catch (DroverException e) {
      if (!ErrorCode.BLOB_NOT_FOUND.matches(e)) {
        throw e;
      }
    }
    return json;
  }
}
