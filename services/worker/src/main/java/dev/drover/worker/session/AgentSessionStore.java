package dev.drover.worker.session;

import dev.drover.agent.Exchange;
import dev.drover.agent.History;
import dev.drover.agent.SessionStore;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Cause;
import dev.drover.model.session.Prompt;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.log.TurnSummary;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.Workspaces;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Gives one session's agent its history, blobs and directory. An agent asks for blobs on its loop,
 * so they are fetched to the local disk beforehand, and stored afterwards.
 */
final class AgentSessionStore implements SessionStore {
  private static final long MAX_IMAGE_BYTES = 20 << 20;

  private final SessionId session;
  private final long firstSeq;
  private final SessionLog log;
  private final EventWriter writer;
  private final Blobs blobs;
  private final Workspaces workspaces;
  private final Supplier<Secrets> secrets;

  AgentSessionStore(
      SessionId session,
      long firstSeq,
      SessionLog log,
      EventWriter writer,
      Blobs blobs,
      Workspaces workspaces,
      Supplier<Secrets> secrets) {
    this.session = session;
    this.firstSeq = firstSeq;
    this.log = log;
    this.writer = writer;
    this.blobs = blobs;
    this.workspaces = workspaces;
    this.secrets = secrets;
  }

  /** The attachments that can go inside a message to an agent that takes images. */
  static List<Blob> imagesOf(Prompt prompt) {
    List<Blob> images = new ArrayList<>();
    long room = MAX_IMAGE_BYTES;
    for (Blob attachment : prompt.attachments()) {
      if (attachment.contentType().matches("image/(png|jpeg|gif|webp)")
          && attachment.bytes() <= room) {
        images.add(attachment);
        room -= attachment.bytes();
      }
    }
    return images;
  }

  /** The finished turns, oldest first. */
  CompletableFuture<List<TurnSummary>> turns() {
    return log.turns(session, firstSeq);
  }

  /** Blocks. Returns the prompt with its whole text. */
  Prompt fetch(Prompt prompt) {
    for (Blob attachment : prompt.attachments()) {
      if (!Files.exists(cached(attachment))) {
        Disk.writeAtomically(cached(attachment), blobs.read(attachment), false);
      }
    }
    return blobs.whole(prompt);
  }

  @Override
  public CompletableFuture<List<Exchange>> history() {
    return turns()
        .thenApplyAsync(
            turns -> {
              List<Exchange> latest = new History(exchangesOf(turns)).exchanges();
              latest.forEach(exchange -> fetch(exchange.prompt()));
              return latest;
            },
            workspaces.threads());
  }

  @Override
  public Blob put(byte[] given, String contentType) {
    byte[] bytes = secrets.get().mask(given);
    writer.waitFor(() -> blobs.put(session, bytes, contentType));
    return Blobs.describe(session, bytes, contentType);
  }

  @Override
  public byte[] read(Blob blob) {
    return Files.exists(cached(blob)) ? Disk.read(cached(blob)) : blobs.read(blob);
  }

  @Override
  public Path directory() {
    return Disk.privateDirectory(workspaces.stateOf(session));
  }

  /** The answer to the follow-up of a limit is an answer to the prompt that the limit had cut. */
  private static List<Exchange> exchangesOf(List<TurnSummary> turns) {
    List<Exchange> exchanges = new ArrayList<>();
    for (TurnSummary turn : turns) {
      Prompt asked =
          turn.prompt().cause() == Cause.LIMIT && !exchanges.isEmpty()
              ? exchanges.remove(exchanges.size() - 1).prompt()
              : turn.prompt().withAttachments(imagesOf(turn.prompt()));
      exchanges.add(new Exchange(asked, turn.status(), turn.answer()));
    }
    return exchanges;
  }

  private Path cached(Blob blob) {
    return workspaces.cacheOf(session).resolve(Ids.digest(blob.blob()));
  }
}
