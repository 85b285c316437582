package dev.drover.gateway.workspace;

import static dev.drover.gateway.api.Operation.Trait.ADDS_WORK;
import static dev.drover.gateway.api.Operation.Trait.FOR_AGENTS;
import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;
import static dev.drover.gateway.api.Operation.Trait.REPORTS_PROGRESS;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.gateway.api.AboutSession;
import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.OneSession;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.model.SessionId;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.FileEdit;
import dev.drover.model.api.FileView;
import dev.drover.model.api.PullOptions;
import dev.drover.model.api.Rebase;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.api.Receipt;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.api.SessionWork;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.event.Blob;
import io.vertx.core.Future;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Workspaces. Read, compare, edit, pull and rebase a session's files. */
public final class WorkspaceOperations {
  /**
   * Names a file or a directory.
   *
   * @param path a path from the workspace's root; by default the root
   */
  record Browse(SessionId session, @Nullable String path) implements AboutSession {}

  /** Names some of a session's changes. */
  public record Compare(SessionId session, @JsonUnwrapped DiffScope scope)
      implements AboutSession {}

  /**
   * Names one version of a changed file.
   *
   * @param scope its path is required, and is the file's name on that side
   * @param side which version of the file
   */
  record OneSide(SessionId session, @JsonUnwrapped DiffScope scope, DiffScope.Side side)
      implements AboutSession {}

  record Pull(SessionId session, @JsonUnwrapped PullOptions options) implements AboutSession {}

  record EditFile(SessionId session, @JsonUnwrapped FileEdit edit) implements AboutSession {}

  record RebaseSession(SessionId session, @JsonUnwrapped Rebase rebase) implements AboutSession {}

  record OneRequest(SessionId session, String request) implements AboutSession {}

  /** What workers are doing for a session, oldest first. A request is listed within a second. */
  record RunningRequests(List<RunningRequest> requests) {}

  public static final Operation<Compare, Blob> DIFF =
      Operation.get("diff", "/v1/sessions/{session}/diff", Compare.class, Blob.class)
          .summary("Get the changes since the session began, as a patch that `git apply` takes")
          .needs(Right.READ_SESSION)
          .traits(FOR_AGENTS, REPORTS_PROGRESS, IGNORES_UNKNOWN_FIELDS)
          .produces("text/plain")
          .handledBy(Diffs.class, WorkspaceOperations::patch);

  /**
   * {@code diff} ignores a query parameter that it does not know, and its gRPC request has no
   * scope. This operation never answers another question than the one that was asked.
   */
  static final Operation<Compare, Blob> PATCH =
      Operation.get("patch", "/v1/sessions/{session}/patch", Compare.class, Blob.class)
          .summary("Get a diff as `diff` does, but refuse an unknown parameter")
          .needs(Right.READ_SESSION)
          .traits(FOR_AGENTS, REPORTS_PROGRESS)
          .produces("text/plain")
          .handledBy(Diffs.class, WorkspaceOperations::patch);

  static final Operation<Compare, WorkspaceChanges> CHANGES =
      Operation.get(
              "changes", "/v1/sessions/{session}/changes", Compare.class, WorkspaceChanges.class)
          .summary("List the files that the session or a turn changed, against the current base")
          .needs(Right.READ_SESSION)
          .traits(FOR_AGENTS, REPORTS_PROGRESS)
          .handledBy(
              Diffs.class,
              (diffs, in, call) -> diffs.changes(in.session(), in.scope(), call.requester()));

  static final Operation<OneSide, Blob> CONTENT =
      Operation.get("content", "/v1/sessions/{session}/content", OneSide.class, Blob.class)
          .summary("Get a changed file as it is on one side of the session's or a turn's diff")
          .needs(Right.READ_SESSION)
          .traits(FOR_AGENTS, REPORTS_PROGRESS)
          .produces("application/octet-stream")
          .handledBy(
              Diffs.class,
              (diffs, in, call) -> diffs.content(in.session(), in.scope(), in.side(), call));

  static final Operation<Browse, FileView> FILES =
      Operation.get("files", "/v1/sessions/{session}/files", Browse.class, FileView.class)
          .summary("Read a file or list a directory of the workspace")
          .needs(Right.READ_SESSION)
          .traits(FOR_AGENTS, REPORTS_PROGRESS)
          .handledBy(
              Workspaces.class,
              (workspaces, in, call) ->
                  workspaces.files(in.session(), requireNonNullElse(in.path(), ""), call));

  /**
   * This needs control of the session, because commits are not masked, and the agent's memory holds
   * more than the events do.
   */
  static final Operation<Pull, SessionWork> PULL =
      Operation.post("pull", "/v1/sessions/{session}/pull", Pull.class, SessionWork.class)
          .summary("Get the session's commits, files and conversation, to put them into a checkout")
          .needs(Right.CONTROL_SESSION)
          .traits(REPORTS_PROGRESS)
          .handledBy(
              Workspaces.class,
              (workspaces, in, call) ->
                  workspaces.pull(in.session(), in.options(), call.requester()));

  static final Operation<EditFile, Receipt> EDIT =
      Operation.post("edit", "/v1/sessions/{session}/files", EditFile.class, Receipt.class)
          .summary("Write or delete a file of a parked session")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .traits(IDEMPOTENT, ADDS_WORK, REPORTS_PROGRESS)
          .handledBy(
              FileEdits.class, (edits, in, call) -> edits.edit(in.session(), in.edit(), call));

  static final Operation<RebaseSession, RebaseResult> REBASE =
      Operation.post(
              "rebase", "/v1/sessions/{session}/rebase", RebaseSession.class, RebaseResult.class)
          .summary("Put the session's work onto its moved base, and list any conflicts")
          .needs(Right.CONTROL_SESSION)
          .traits(IDEMPOTENT, ADDS_WORK, REPORTS_PROGRESS)
          .handledBy(
              Rebases.class,
              (rebases, in, call) -> rebases.rebase(in.session(), in.rebase(), call));

  static final Operation<OneSession, RunningRequests> REQUESTS =
      Operation.get(
              "requests",
              "/v1/sessions/{session}/requests",
              OneSession.class,
              RunningRequests.class)
          .summary("List the diffs, reads and publishes that are running, with their progress")
          .needs(Right.READ_SESSION)
          .rpc("ListRequests")
          .handledBy(
              RequestControls.class,
              (controls, in, call) -> controls.list(in.session()).map(RunningRequests::new));

  static final Operation<OneRequest, Status> CANCEL_REQUEST =
      Operation.delete(
              "cancelRequest",
              "/v1/sessions/{session}/requests/{request}",
              OneRequest.class,
              Status.class)
          .summary("Cancel a running diff, read or publish")
          .needs(Right.CONTROL_SESSION)
          .status(202)
          .handledBy(
              RequestControls.class,
              (controls, in, call) -> controls.cancel(in.session(), in.request()));

  private WorkspaceOperations() {}

  private static Future<Blob> patch(Diffs diffs, Compare in, Call call) {
    return diffs.patch(in.session(), in.scope(), call);
  }
}
