package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.model.Text;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** GitHub has two kinds of check: the check runs of Actions and other apps, and commit statuses. */
final class GitHubChecks {
  private static final String PAGED = "?per_page=" + Paging.SIZE;
  private static final int MAX_SUMMARY = 2000;

  private final RestApi api;
  private final String root;

  GitHubChecks(RestApi api, String root) {
    this.api = api;
    this.root = root;
  }

  Future<List<CheckRun>> of(String commit) {
    String path = root + "/commits/" + RestApi.escape(commit);
    // A fine-grained token may not read check runs, but may read the jobs of Actions.
    return api.findList(path + "/check-runs" + PAGED, "/check_runs", 403)
        .compose(runs -> runs.isPresent() ? current(runs.get(), commit) : jobs(commit))
        .compose(
            runs ->
                api.list(path + "/status" + PAGED, "/statuses")
                    .map(
                        statuses ->
                            Stream.concat(
                                    runs.stream(), statuses.stream().map(GitHubChecks::status))
                                .toList()));
  }

  Future<Optional<String>> endOfLog(CheckRun check, int maxChars) {
    String job = check.job();
    return job == null
        ? Future.succeededFuture(Optional.empty())
        : api.endOfLog(root + "/actions/jobs/" + RestApi.escape(job) + "/logs", maxChars);
  }

  /**
   * Two check runs of one name are either jobs of two workflows, which both count, or one job of a
   * workflow that has run twice. Only the list of workflow runs tells.
   */
  private Future<List<CheckRun>> current(List<JsonNode> runs, String commit) {
    boolean namesDiffer =
        runs.stream().map(run -> run.path("name")).distinct().count() == runs.size();
    Future<List<JsonNode>> workflows =
        namesDiffer
            ? Future.succeededFuture(List.of())
            : api.findList(workflowRuns(commit), "/workflow_runs", 403, 404)
                .map(found -> found.orElse(List.of()));
    return workflows.map(
        all -> {
          Set<JsonNode> replaced = new HashSet<>();
          all.forEach(workflow -> replaced.add(workflow.path("check_suite_id")));
          latest(all).forEach(workflow -> replaced.remove(workflow.path("check_suite_id")));
          return runs.stream()
              .filter(run -> !replaced.contains(run.at("/check_suite/id")))
              .map(run -> run(run, Fields.text(run, "/app/slug").equals("github-actions")))
              .toList();
        });
  }

  private Future<List<CheckRun>> jobs(String commit) {
    return api.list(workflowRuns(commit), "/workflow_runs")
        .compose(all -> Future.all(latest(all).stream().map(this::jobsOf).toList()))
        .map(
            lists ->
                lists.<List<JsonNode>>list().stream()
                    .flatMap(List::stream)
                    .map(job -> run(job, true))
                    .toList());
  }

  private Future<List<JsonNode>> jobsOf(JsonNode workflow) {
    return api.list(
        root + "/actions/runs/" + Fields.number(workflow, "/id") + "/jobs" + PAGED, "/jobs");
  }

  private String workflowRuns(String commit) {
    return root + "/actions/runs" + PAGED + "&head_sha=" + RestApi.escape(commit);
  }

  /** The newest run of each workflow for each event. */
  private static Collection<JsonNode> latest(List<JsonNode> workflows) {
    Map<List<JsonNode>, JsonNode> latest = new LinkedHashMap<>();
    workflows.stream()
        .sorted(Comparator.comparingLong(workflow -> Fields.number(workflow, "/id")))
        .forEach(run -> latest.put(List.of(run.path("workflow_id"), run.path("event")), run));
    return latest.values();
  }

  /** A job of Actions has the id of its check run. */
  private static CheckRun run(JsonNode json, boolean isJob) {
    String id = String.valueOf(Fields.number(json, "/id"));
    String summary =
        (Fields.text(json, "/output/title") + "\n" + Fields.text(json, "/output/summary")).strip();
    return new CheckRun(
        "run-" + id,
        Fields.text(json, "/name"),
        Fields.text(json, "/status").equals("completed")
            ? verdict(Fields.text(json, "/conclusion"))
            : CheckRun.State.PENDING,
        summary.isEmpty() ? null : Text.abbreviate(summary, MAX_SUMMARY),
        Fields.textOrNull(json, "/html_url"),
        isJob ? id : null);
  }

  private static CheckRun status(JsonNode json) {
    return new CheckRun(
        "status-" + Fields.number(json, "/id"),
        Fields.text(json, "/context"),
        verdict(Fields.text(json, "/state")),
        Fields.textOrNull(json, "/description"),
        Fields.textOrNull(json, "/target_url"),
        null);
  }

  private static CheckRun.State verdict(String word) {
    return switch (word) {
      case "pending" -> CheckRun.State.PENDING;
      case "success" -> CheckRun.State.PASSED;
      case "failure", "error", "timed_out", "startup_failure" -> CheckRun.State.FAILED;
      default -> CheckRun.State.NEUTRAL;
    };
  }
}
