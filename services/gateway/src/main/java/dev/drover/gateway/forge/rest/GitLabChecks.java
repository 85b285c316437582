package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.CheckRun;
import dev.drover.gateway.forge.Repository;
import dev.drover.model.json.Json;
import io.vertx.core.Future;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** GitLab lists a commit's jobs and the statuses from other CI servers together. */
final class GitLabChecks {
  private static final String PAGED = "?per_page=" + Paging.SIZE;
  private static final Set<String> ENDED =
      Set.of("success", "failed", "canceled", "skipped", "manual");

  private final Repository repository;
  private final RestApi api;
  private final String root;

  GitLabChecks(Repository repository, RestApi api, String root) {
    this.repository = repository;
    this.api = api;
    this.root = root;
  }

  Future<List<CheckRun>> of(String commit) {
    return statuses(commit)
        .compose(
            own ->
                mergedResultOf(commit)
                    .compose(
                        merged ->
                            merged.isPresent()
                                ? statuses(merged.get())
                                : Future.succeededFuture(List.<JsonNode>of()))
                    .map(more -> Stream.concat(own.stream(), more.stream()).toList()))
        .compose(all -> all.isEmpty() ? brokenPipeline(commit) : Future.succeededFuture(read(all)));
  }

  Future<Optional<String>> endOfLog(CheckRun check, int maxChars) {
    String job = check.job();
    return job == null
        ? Future.succeededFuture(Optional.empty())
        : api.endOfLog(root + "/jobs/" + RestApi.escape(job) + "/trace", maxChars);
  }

  private Future<List<JsonNode>> statuses(String commit) {
    return api.list(pathOf(commit) + "/statuses" + PAGED);
  }

  /** A merge request's pipeline may run on a trial merge of the commit, and not on the commit. */
  private Future<Optional<String>> mergedResultOf(String commit) {
    return api.list(pathOf(commit) + "/merge_requests" + PAGED)
        .compose(
            all ->
                all.stream()
                    .filter(json -> Fields.text(json, "/state").equals("opened"))
                    .filter(json -> Fields.text(json, "/sha").equals(commit))
                    .findFirst()
                    .map(json -> api.get(root + "/merge_requests/" + Fields.number(json, "/iid")))
                    .orElseGet(() -> Future.succeededFuture(Json.object())))
        .map(request -> Fields.text(request, "/head_pipeline/sha"))
        .compose(
            tried ->
                tried.isEmpty() || tried.equals(commit)
                    ? Future.succeededFuture(Optional.empty())
                    : api.find(pathOf(tried), 404)
                        .map(
                            found ->
                                found.filter(json -> merges(json, commit)).map(json -> tried)));
  }

  /** Just after a push, the pipeline is still that of the commit before. */
  private static boolean merges(JsonNode trial, String commit) {
    return Fields.text(trial, "/parent_ids/1").equals(commit);
  }

  /** A pipeline whose file is invalid fails with no job. */
  private Future<List<CheckRun>> brokenPipeline(String commit) {
    return api.find(root + "/pipelines?per_page=1&sha=" + RestApi.escape(commit), 403)
        .map(
            found ->
                found.map(newest -> newest.path(0)).stream()
                    .filter(json -> Fields.text(json, "/status").equals("failed"))
                    .map(
                        json ->
                            new CheckRun(
                                "pipeline-" + Fields.number(json, "/id"),
                                "pipeline",
                                CheckRun.State.FAILED,
                                "It failed before any job ran. Its configuration may be invalid.",
                                Fields.textOrNull(json, "/web_url"),
                                null))
                    .toList());
  }

  private String pathOf(String commit) {
    return root + "/repository/commits/" + RestApi.escape(commit);
  }

  /** A commit can have several pipelines, and the newest job of each name counts. */
  private List<CheckRun> read(List<JsonNode> statuses) {
    Map<String, JsonNode> latest = new LinkedHashMap<>();
    statuses.stream()
        .sorted(Comparator.comparingLong(json -> Fields.number(json, "/id")))
        .forEach(json -> latest.put(Fields.text(json, "/name"), json));
    boolean held = waitsForAPerson(latest.values());
    return latest.values().stream().map(json -> read(json, held)).toList();
  }

  /** The jobs after a manual one that may not fail stay {@code created} until someone starts it. */
  private static boolean waitsForAPerson(Collection<JsonNode> jobs) {
    return jobs.stream().anyMatch(job -> status(job).equals("manual") && !mayFail(job))
        && jobs.stream()
            .allMatch(job -> ENDED.contains(status(job)) || status(job).equals("created"));
  }

  private CheckRun read(JsonNode json, boolean held) {
    String id = String.valueOf(Fields.number(json, "/id"));
    String elsewhere = Fields.textOrNull(json, "/target_url");
    return new CheckRun(
        "status-" + id,
        Fields.text(json, "/name"),
        switch (status(json)) {
          case "success" -> CheckRun.State.PASSED;
          case "failed" -> mayFail(json) ? CheckRun.State.NEUTRAL : CheckRun.State.FAILED;
          default ->
              held || ENDED.contains(status(json))
                  ? CheckRun.State.NEUTRAL
                  : CheckRun.State.PENDING;
        },
        Fields.textOrNull(json, "/description"),
        elsewhere == null ? repository.url() + "/-/jobs/" + id : elsewhere,
        id);
  }

  private static String status(JsonNode job) {
    return Fields.text(job, "/status");
  }

  private static boolean mayFail(JsonNode job) {
    return job.path("allow_failure").asBoolean();
  }
}
