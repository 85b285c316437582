package dev.drover.launcher.forge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.GiteaServer;
import dev.drover.model.json.Json;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * Plays a runner of Gitea Actions, so that the real Gitea has a job with a log. It runs nothing.
 */
final class GiteaRunner {
  static final String WORKFLOW =
      "{name: CI, on: push, jobs: {test: {runs-on: stub, steps: [{run: make test}]}}}";

  private final HttpClient http = HttpClient.newHttpClient();
  private final String service;
  private JsonNode identity = Json.object();

  GiteaRunner(GiteaServer gitea, GiteaServer.Repo repo) {
    service = gitea.url + "/api/actions/runner.v1.RunnerService/";
    JsonNode token =
        gitea.admin.post(repo.api + "/actions/runners/registration-token", null).path("token");
    identity =
        call("Register", Map.of("name", "stub", "token", token, "labels", List.of("stub")))
            .path("runner");
  }

  void failNextJob(List<String> log) {
    JsonNode task =
        Eventually.patiently()
            .until(() -> call("FetchTask", Map.of()).at("/task/id"), JsonNode::isValueNode);
    String now = Instant.now().toString();
    List<?> rows = log.stream().map(line -> Map.of("time", now, "content", line)).toList();
    call("UpdateLog", Map.of("taskId", task, "rows", rows, "noMore", true));
    call(
        "UpdateTask",
        Map.of("state", Map.of("id", task, "result", "RESULT_FAILURE", "stoppedAt", now)));
  }

  private JsonNode call(String method, Object message) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(service + method))
            .version(HttpClient.Version.HTTP_1_1)
            .header("Content-Type", "application/json")
            .header("x-runner-uuid", identity.path("uuid").asText())
            .header("x-runner-token", identity.path("token").asText())
            .POST(HttpRequest.BodyPublishers.ofString(Json.text(message)))
            .build();
    HttpResponse<String> answer =
        http.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    assertThat(answer.statusCode()).as("%s: %s", method, answer.body()).isEqualTo(200);
    return Json.parseObject(answer.body().getBytes(UTF_8));
  }
}
