package dev.drover.gateway.tasks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Problem;
import dev.drover.gateway.sessions.OwnLabel;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.Delegation;
import dev.drover.model.event.SessionOptions;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.platform.config.EgressSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a child gets from its parent. Each rule fills in what the request leaves out, and refuses
 * what would let an agent do through a child what it may not do itself. Pure.
 */
final class Inheritance {
  private static final String HOST = "host";

  private final Settings parent;
  private final String sandbox;
  private final Map<String, String> selector;

  /**
   * {@code usualSandbox} is that of the parent's worker, and {@code proxied} whether it has an
   * egress proxy.
   */
  Inheritance(Settings parent, String usualSandbox, boolean proxied) {
    this.selector = new HashMap<>(parent.workerSelector());
    if (proxied) {
      // A child on a worker with an open network would be a way out.
      selector.put(EgressSettings.LABEL, "true");
    }
    this.parent = parent;
    this.sandbox = requireNonNullElse(parent.sandbox(), usualSandbox);
  }

  NewSession confine(NewSession asked) {
    return new NewSession(
        asked.agent(),
        asked.prompt(),
        asked.last(),
        asked.attachments(),
        workspace(asked.workspace()),
        asked.model(),
        // Some modes skip the questions that approvals answer.
        isUnchecked() || asked.mode() == null
            ? asked.mode()
            : same("mode", parent.mode(), asked.mode()),
        approvals(asked.approvals()),
        asked.title(),
        including("labels", OwnLabel.removeAll(parent.labels()), asked.labels()),
        including("workerSelector", selector, asked.workerSelector()),
        asked.onLost(),
        asked.reasoning(),
        same("project", parent.project(), asked.project()),
        sandbox.equals(HOST) ? asked.sandbox() : same("sandbox", sandbox, asked.sandbox()),
        options(asked.options()));
  }

  /**
   * The command of the child's check, if the parent's policy has yet to allow it. Nobody is asked
   * about a check, so it must be a command that the parent could have had run unasked.
   */
  Optional<String> commandForPolicy(NewSession asked) {
    Verify check = asked.options().verify();
    Verify own = parent.options().verify();
    if (check == null || isUnchecked() || (own != null && own.command().equals(check.command()))) {
      return Optional.empty();
    }
    if (!parent.hasPolicy()) {
      throw Problem.forbidden(
          "With the approvals '%s', a child's 'verify' can only be the command of its parent's own check. Leave it out."
              .formatted(parent.approvals()));
    }
    return Optional.of(check.command());
  }

  /** An option that the parent has binds its child, unless it has a rule of its own here. */
  private SessionOptions options(SessionOptions asked) {
    SessionOptions binding =
        parent.options().toBuilder().approvalTimeout(null).delegation(null).verify(null).build();
    Map<String, @Nullable Object> values = Records.valuesOf(asked);
    Records.valuesOf(binding)
        .forEach(
            (name, own) -> {
              if (own != null) {
                values.put(name, same(name, own, values.get(name)));
              }
            });
    return Records.make(SessionOptions.class, values).toBuilder()
        .approvalTimeout(
            asked.approvalTimeout() == null ? parent.approvalTimeout() : asked.approvalTimeout())
        .delegation(asked.delegation() == null ? null : delegation(asked.delegation()))
        .build();
  }

  private boolean isUnchecked() {
    return parent.approvals().equals(Settings.ALLOW);
  }

  private String approvals(@Nullable String asked) {
    String wanted = requireNonNullElse(asked, parent.approvals());
    if (isUnchecked() || wanted.equals(parent.approvals()) || wanted.equals(Settings.DENY)) {
      return wanted;
    }
    throw Problem.forbidden(
        "A child's 'approvals' are its parent's, '%s', or 'deny'.".formatted(parent.approvals()));
  }

  private Workspace workspace(@Nullable Workspace asked) {
    Workspace own = parent.workspace();
    if (asked == null) {
      return own;
    }
    if (asked.equals(Workspace.SCRATCH)) {
      return asked;
    }
    boolean sameSource =
        Objects.equals(asked.path(), own.path()) && Objects.equals(asked.url(), own.url());
    if (!sameSource || (asked.kind() != own.kind() && asked.kind() != Workspace.Kind.WORKTREE)) {
      throw Problem.forbidden(
          "A child works in a workspace like its parent's, in a worktree of its parent's path, or in scratch. Leave 'workspace' out.");
    }
    return asked
        .withCredential(same("credential", own.credential(), asked.credential()))
        .withSetup(same("setup", own.setup(), asked.setup()))
        .withSubmodules(own.submodules() || asked.submodules())
        .withLfs(own.lfs() || asked.lfs());
  }

  private Delegation delegation(Delegation asked) {
    Delegation own = requireNonNull(parent.delegation());
    int depth = requireNonNull(own.depth());
    int children = requireNonNull(own.children());
    if (requireNonNullElse(asked.depth(), 1) >= depth) {
      throw ErrorCode.DELEGATION_TOO_DEEP.exception(
          "This session may delegate to a depth of %d, so its child %s."
              .formatted(
                  depth,
                  depth == 1 ? "cannot delegate in turn" : "gets " + (depth - 1) + " at most"));
    }
    if (requireNonNullElse(asked.children(), children) > children) {
      throw Problem.forbidden(
          "A child may have at most as many children as its parent, %d.".formatted(children));
    }
    return new Delegation(
        requireNonNullElse(asked.depth(), depth - 1),
        requireNonNullElse(asked.children(), children));
  }

  /** Labels too, as a policy's rules can depend on them. */
  private static Map<String, String> including(
      String field, Map<String, String> own, Map<String, String> asked) {
    own.forEach((key, value) -> same(field + "." + key, value, asked.get(key)));
    Map<String, String> both = new HashMap<>(asked);
    both.putAll(own);
    return both;
  }

  private static <T> @Nullable T same(String field, @Nullable T own, @Nullable T asked) {
    if (asked != null && !asked.equals(own)) {
      throw Problem.forbidden(
          "A child cannot have another '" + field + "' than its parent. Leave it out.");
    }
    return own;
  }
}
