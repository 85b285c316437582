package dev.drover.gateway.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.log.SessionLog;
import dev.drover.gateway.loop.Waiter;
import dev.drover.gateway.sessions.RequestWriter;
import dev.drover.gateway.sessions.SessionLookup;
import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.FileEdit;
import dev.drover.model.api.Receipt;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Payload.WorkspaceEdited;
import dev.drover.model.event.Request;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Rejection;
import dev.drover.model.session.Session;
import dev.drover.platform.blobs.Blobs;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A person's changes to a parked session's files. Each is an event, which every copy of the
 * workspace applies, so it outlives the worker as a prompt does.
 */
public final class FileEdits {
  private static final int MAX_UNSAVED = 200;
  private static final Duration RELEASE = Duration.ofSeconds(10);
  private static final Pattern PART = Pattern.compile("(?!(\\.\\.?|(?i:\\.git))$)[^\\p{Cc}\\\\]+");

  private final Context context;
  private final SessionLog log;
  private final SessionLookup sessions;
  private final RequestWriter writer;
  private final Workspaces workspaces;
  private final Blobs blobs;
  private final Waiter waiter;

  public FileEdits(
      Context context,
      SessionLog log,
      SessionLookup sessions,
      RequestWriter writer,
      Workspaces workspaces,
      Blobs blobs,
      Waiter waiter) {
    this.context = context;
    this.log = log;
    this.sessions = sessions;
    this.writer = writer;
    this.workspaces = workspaces;
    this.blobs = blobs;
    this.waiter = waiter;
  }

  public Future<Receipt> edit(SessionId id, FileEdit edit, Call call) {
    check(edit);
    Request request = call.request("edit", edit);
    return sessions
        .latest(id)
        .compose(
            session -> writer.once(session, request, () -> write(session, edit, request, call)))
        .map(seq -> new Receipt(null, seq));
  }

  private Future<Long> write(Session session, FileEdit edit, @Nullable Request request, Call call) {
    check(session);
    SessionId id = session.id();
    return waiter
        .until(
            () -> Optional.ofNullable(log.active().get(id)).map(Session::lease).isEmpty(), RELEASE)
        .compose(released -> workspaces.editable(id, edit.path(), call.requester()))
        .compose(
            exists -> {
              if (edit.delete() && !exists) {
                throw ErrorCode.FILE_NOT_FOUND.exception(
                    "The workspace has no '" + Text.oneLine(edit.path(), 200) + "'.");
              }
              return context.executeBlocking(
                  () -> new WorkspaceEdited(edit.path(), contentOf(id, edit), call.user()), false);
            })
        .compose(edited -> writer.submit(session, request, () -> writer.event(id, edited)))
        // It is stored. If no worker applies it now, the next that needs the files will.
        .compose(
            seq ->
                workspaces.editable(id, edit.path(), call.requester()).otherwiseEmpty().map(seq));
  }

  private @Nullable Blob contentOf(SessionId id, FileEdit edit) {
    if (edit.text() != null) {
      return blobs.put(id, edit.text().getBytes(UTF_8), "text/plain");
    }
    return edit.content() == null ? null : blobs.claim(id, edit.content());
  }

  private static void check(FileEdit edit) {
    String path = edit.path();
    if (path.getBytes(UTF_8).length > 1000
        || !UTF_8.newEncoder().canEncode(path)
        || !Stream.of(path.split("/", -1))
            .allMatch(PART.asMatchPredicate().and(part -> part.getBytes(UTF_8).length <= 255))) {
      throw Problem.invalid(
          "'path' is a file's path from the workspace's root. No part of it is empty, '.', '..' or '.git', or has a control character, a backslash or over 255 bytes.");
    }
    if (edit.content() != null) {
      Fields.checkUpload("content", edit.content());
    }
  }

  private static void check(Session session) {
    if (session.phase() != Session.Phase.PARKED) {
      throw RequestWriter.refusal(
          session.phase() == Session.Phase.OPEN ? Rejection.NOT_PARKED : Rejection.SESSION_STOPPED);
    }
    if (session.turn() != null) {
      throw ErrorCode.NOT_PARKED.exception(
          "The session parks when its turn ends. Wait for that, or interrupt it.");
    }
    if (!session.channels().isEmpty()) {
      throw ErrorCode.CONFLICT.exception(
          "A command, a terminal or a port is open in the session. Close it first, or write the file with a command.");
    }
    if (session.continuity().edits().size() >= MAX_UNSAVED) {
      throw ErrorCode.TOO_LARGE.exception(
          "At most " + MAX_UNSAVED + " files can be edited between two turns. Resume the session.");
    }
  }
}
