package dev.drover.platform.secrets;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.SessionId;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Encrypts the answers to an agent's secret questions, for the session's workers alone. */
public final class SecretAnswers {
  private record Content(Map<String, List<String>> answers) {}

  private SecretAnswers() {}

  /** The answer with placeholders for these questions, whose own answers it holds encrypted. */
  public static InteractionResolved encrypt(
      InteractionResolved answer, Set<String> questions, SessionId session, Keyring keys) {
    Map<String, List<String>> shown = new LinkedHashMap<>(answer.answers());
    Map<String, List<String>> secret = new LinkedHashMap<>(answer.answers());
    secret.keySet().retainAll(questions);
    if (secret.isEmpty()) {
      return answer;
    }
    secret.keySet().forEach(question -> shown.put(question, List.of(InteractionResolved.SECRET)));
    Sealed sealed = keys.seal(Json.bytes(new Content(secret)), contextOf(answer, session));
    return Records.with(
        Records.with(answer, "answers", shown),
        "encrypted",
        sealed.keyId() + ":" + sealed.ciphertext());
  }

  /** The secret answers by question, or nothing if their key is not in the keyset. */
  public static Optional<Map<String, List<String>>> decrypt(
      InteractionResolved answer, SessionId session, Keyring keys) {
    String[] parts = requireNonNullElse(answer.encrypted(), "").split(":", 2);
    return keys.open(new Sealed(parts[0], parts[parts.length - 1]), contextOf(answer, session))
        .map(json -> Json.read(json, Content.class).answers());
  }

  private static String contextOf(InteractionResolved answer, SessionId session) {
    return "answer/" + session + "/" + answer.id();
  }
}
