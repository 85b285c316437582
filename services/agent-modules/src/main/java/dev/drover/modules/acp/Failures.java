package dev.drover.modules.acp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.agent.protocol.JsonRpc;
import dev.drover.model.event.Failure;
import dev.drover.modules.common.ProviderErrors;
import java.time.Instant;

/** Gives a kind and a time of reset to what an ACP agent says of its model's failure. */
final class Failures {
  private static final String CODE = "api_error";

  private Failures() {}

  static Failure ofText(String text) {
    return ProviderErrors.classify(new Failure(CODE, text), 0, Instant.now());
  }

  /** Reads the error with which a prompt was answered. */
  static Failure ofError(JsonNode error) {
    String sentence = JsonRpc.explain(error);
    // The sentence is cut short, and leaves out most of the data.
    String whole = sentence + " " + error.path("data") + " " + error.path("message").asText("");
    return ProviderErrors.classify(new Failure(CODE, whole), statusOf(error), Instant.now())
        .withMessage(sentence);
  }

  /**
   * Gemini CLI and its fork use the HTTP status as the code. They give 500 to any error that has no
   * status, so that code says nothing.
   */
  private static int statusOf(JsonNode error) {
    int code = error.path("code").asInt();
    if (code == Opening.AUTH_REQUIRED) {
      return 401;
    }
    return code >= 400 && code < 600 && code != 500 ? code : 0;
  }
}
