package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.ForgeException;
import dev.drover.gateway.forge.Repository;
import dev.drover.model.Text;
import dev.drover.model.api.ForgeKind;
import java.net.URI;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Words a forge's refusals, with what to do about them. */
record Refusals(ForgeKind kind, Repository repository) {
  private static final int MAX_QUOTED = 300;

  /**
   * Gives the failure for an answer that is not the one wanted.
   *
   * @param token is taken out of what the forge has said
   */
  ForgeException of(String method, URI url, Answer answer, String token) {
    String said = Text.oneLine(complaint(answer.json()).replace(token, "…"), MAX_QUOTED);
    String what =
        "%s answered %s %s with %d%s."
            .formatted(
                product(),
                method,
                url.getRawPath(),
                answer.status(),
                said.isEmpty() ? "" : " (" + said + ")");
    if (answer.status() >= 500 || answer.status() == 408) {
      return ForgeException.unavailable(what, null);
    }
    return ForgeException.refused((what + " " + advice(answer)).strip());
  }

  private String advice(Answer answer) {
    if (answer.succeeded()) {
      return "That is no answer of its API. Check the git credential's forge and the address of its API.";
    }
    if (answer.location().isPresent()) {
      return "Drover follows a few redirects, and only within one server. Use the repository's current URL.";
    }
    return switch (answer.status()) {
      case 401 -> "The git credential's token is wrong or has expired. Store a new one.";
      case 403 ->
          "The git credential needs write access to %s, and %s."
              .formatted(repository.url(), scopes(answer));
      case 404 ->
          "Check that %s exists, with that branch or number, and that the git credential can see it."
              .formatted(repository.url());
      default -> "";
    };
  }

  private String scopes(Answer answer) {
    return switch (kind) {
      case GITHUB ->
          answer
              .header("X-Accepted-GitHub-Permissions")
              .map(needed -> "the permission " + Text.oneLine(needed, MAX_QUOTED))
              .orElse("the scope repo");
      case GITLAB -> "the scope api";
      case GITEA -> "the scopes write:repository, write:issue, read:user and read:organization";
    };
  }

  private String product() {
    return switch (kind) {
      case GITHUB -> "GitHub";
      case GITLAB -> "GitLab";
      case GITEA -> "Gitea";
    };
  }

  /** GitLab's {@code message} may be a list or an object, and GitHub has details in a list. */
  private static String complaint(JsonNode json) {
    return Stream.of("message", "error", "error_description", "errors")
        .map(json::path)
        .flatMap(field -> field.isArray() ? Fields.items(field).stream() : Stream.of(field))
        .map(part -> part.has("message") ? part.path("message") : part)
        .map(part -> part.isObject() ? part.toString() : part.asText(""))
        .filter(part -> !part.isBlank())
        .collect(Collectors.joining(": "));
  }
}
