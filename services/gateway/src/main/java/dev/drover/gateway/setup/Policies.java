package dev.drover.gateway.setup;

import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.policy.CompiledPolicy;
import dev.drover.gateway.policy.PolicyCatalog;
import dev.drover.model.Text;
import dev.drover.model.api.Policy;
import dev.drover.model.api.Team;
import dev.drover.model.event.Settings;
import dev.drover.model.event.ToolCall;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredPolicy;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Saves, removes and tries policies. */
final class Policies {
  private static final int MAX_POLICIES = 200;
  private static final int MAX_RULES = 100;
  private static final int MAX_BYTES = 128 * 1024;

  private final Context context;
  private final SettingsStore store;

  Policies(Context context, SettingsStore store) {
    this.context = context;
    this.store = store;
  }

  Future<List<Policy>> list() {
    return store.latest().map(PolicyCatalog::all);
  }

  Future<Policy> get(String id) {
    return store
        .latest()
        .map(
            stored ->
                PolicyCatalog.find(stored, id)
                    .orElseThrow(
                        () ->
                            ErrorCode.POLICY_NOT_FOUND.exception(
                                "There is no policy '"
                                    + Text.oneLine(id, 64)
                                    + "'. List them with: drover policies")));
  }

  /** A new session's {@code approvals} must be something that exists. */
  Future<?> vet(@Nullable String approvals) {
    return approvals == null || !Settings.namesAPolicy(approvals)
        ? Future.succeededFuture()
        : list()
            .map(
                all -> {
                  List<String> ids = all.stream().map(Policy::id).toList();
                  if (!ids.contains(approvals)) {
                    throw Problem.invalid(
                        "'approvals' must be ask, allow, deny or a policy: "
                            + Text.abbreviate(String.join(", ", ids), 500)
                            + ".");
                  }
                  return ids;
                });
  }

  /** One with the same id is replaced, also for the sessions that run under it. */
  Future<Policy> save(Policy policy) {
    check(policy);
    return context
        .executeBlocking(() -> new CompiledPolicy(policy), false)
        .compose(compiled -> list())
        .compose(
            all -> {
              if (all.size() >= MAX_POLICIES
                  && all.stream().noneMatch(other -> other.id().equals(policy.id()))) {
                throw ErrorCode.CONFLICT.exception(
                    "There are already " + MAX_POLICIES + " policies. Remove one first.");
              }
              return store.write(List.of(new StoredPolicy(Setting.FORMAT, policy)), List.of());
            })
        .map(policy);
  }

  Future<Status> remove(String id) {
    checkOwn(id);
    return get(id)
        .compose(
            known -> {
              for (Team team : store.current().teams().all()) {
                if (team.require() != null && id.equals(team.require().policy())) {
                  throw ErrorCode.CONFLICT.exception(
                      "Team '%s' requires this policy. Change the team first."
                          .formatted(team.id()));
                }
              }
              return store.delete(List.of(StoredPolicy.keyOf(id)));
            });
  }

  /** With no workspace at hand, a path is outside if it is absolute or leads upwards. */
  Future<Policy.Ruling> tryOn(String id, Policy.Trial trial) {
    String kind = requireNonNullElse(trial.kind(), trial.command() == null ? "other" : "execute");
    if (!kind.matches("execute|read|edit|search|fetch|other")) {
      throw Problem.invalid("'kind' must be execute, read, edit, search, fetch or other.");
    }
    trial.paths().forEach(path -> Fields.checkArgument("paths", path));
    List<String> paths =
        trial.paths().stream()
            .map(path -> Path.of(path).normalize().toString())
            .map(path -> path.isEmpty() ? "." : path)
            .toList();
    ToolCall call =
        new ToolCall(
            requireNonNullElse(trial.name(), ""),
            kind,
            trial.command(),
            paths,
            paths.stream().anyMatch(path -> path.matches("(?s)[/~].*|\\.\\.(/.*)?")));
    return get(id)
        .compose(
            policy ->
                context.executeBlocking(
                    () ->
                        new CompiledPolicy(policy)
                            .rule(call, requireNonNullElse(trial.agent(), ""), trial.labels()),
                    false));
  }

  private static void check(Policy policy) {
    Fields.checkId("A policy's id", policy.id());
    checkOwn(policy.id());
    policy.rules().stream()
        .flatMap(rule -> Stream.ofNullable(rule.name()))
        .forEach(name -> Fields.checkId("A rule's name", name));
    if (policy.rules().size() > MAX_RULES || Json.bytes(policy).length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception(
          "A policy has at most %d rules, of %d bytes together.".formatted(MAX_RULES, MAX_BYTES));
    }
  }

  private static void checkOwn(String id) {
    if (PolicyCatalog.isBuiltIn(id) || !Settings.namesAPolicy(id)) {
      throw ErrorCode.CONFLICT.exception(
          "'" + id + "' is built in, and cannot be changed. Choose another id.");
    }
  }
}
