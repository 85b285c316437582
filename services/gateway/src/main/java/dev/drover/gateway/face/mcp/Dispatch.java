package dev.drover.gateway.face.mcp;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.tasks.TaskOperations;
import dev.drover.gateway.tasks.Wait;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arguments of {@code dispatch_task}. They are flat, as models get those right most often. */
record Dispatch(
    String prompt,
    @Nullable String agent,
    @Nullable String capability,
    Workspace.@Nullable Kind workspace,
    @Nullable String path,
    @Nullable String url,
    @Nullable String ref,
    boolean submodules,
    boolean lfs,
    @Nullable String project,
    @Nullable String model,
    @Nullable String approvals,
    @Nullable String title,
    @Nullable Duration timeout,
    @Nullable Verify verify,
    @Nullable JsonNode outputSchema,
    boolean failOnDenied,
    boolean delegate,
    @Nullable Integer waitSeconds) {

  /** The request of the API. {@code own} is where the caller works, if that is known. */
  TaskOperations.DispatchRequest asTask(@Nullable Workspace own, Wait wait) {
    NewSession session =
        new NewSession(
            requireNonNullElse(agent, ""),
            null,
            false,
            List.of(),
            place(own),
            model,
            null,
            approvals,
            title,
            Map.of(),
            Map.of(),
            null,
            null,
            project,
            null,
            SessionOptions.builder()
                .delegation(delegate ? Delegation.USUAL : null)
                .verify(verify)
                .build());
    return new TaskOperations.DispatchRequest(
        agent == null && capability == null ? "code" : capability,
        Json.object().put("prompt", prompt),
        timeout,
        outputSchema,
        failOnDenied,
        false,
        wait,
        session);
  }

  private @Nullable Workspace place(@Nullable Workspace own) {
    if (workspace == null && path == null && url == null && ref == null && !submodules && !lfs) {
      return project == null ? own : null;
    }
    Workspace usual = own == null ? Workspace.SCRATCH : own;
    Workspace.Kind kind =
        workspace != null
            ? workspace
            : url != null
                ? Workspace.Kind.CLONE
                : path != null ? Workspace.Kind.DIRECTORY : usual.kind();
    boolean onAPath = kind == Workspace.Kind.DIRECTORY || kind == Workspace.Kind.WORKTREE;
    try {
      return new Workspace(
          kind,
          path == null && onAPath ? usual.path() : path,
          url == null && kind == Workspace.Kind.CLONE ? usual.url() : url,
          ref,
          null,
          null,
          submodules,
          lfs);
    } catch (IllegalArgumentException e) {
      throw Problem.invalid("The workspace is not valid: " + e.getMessage() + ".");
    }
  }
}
