package dev.drover.worker.session;

import dev.drover.model.SessionId;
import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.Payload.Notice;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.secrets.SecretAnswers;
import dev.drover.worker.redact.Secrets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Gives an agent its secret answers, and has them kept out of all that the session writes. */
final class AnswerDecrypter {
  private static final String UNREADABLE =
      "The secret answer could not be decrypted, as this worker lacks the gateway's key. Give both the same DROVER_KEYSET.";

  private final SessionId session;
  private final Keyring keys;
  private final Consumer<Secrets> onSecrets;

  AnswerDecrypter(SessionId session, Keyring keys, Consumer<Secrets> onSecrets) {
    this.session = session;
    this.keys = keys;
    this.onSecrets = onSecrets;
  }

  /** An answer that cannot be read becomes a denial, of which {@code notices} hears. */
  InteractionResolved decrypt(InteractionResolved answer, Consumer<Notice> notices) {
    if (answer.encrypted() == null) {
      return answer;
    }
    Map<String, List<String>> secret = SecretAnswers.decrypt(answer, session, keys).orElse(null);
    if (secret == null) {
      notices.accept(Notice.error(UNREADABLE));
      return new InteractionResolved(
          answer.id(), Decision.DENY, null, Map.of(), UNREADABLE, answer.by());
    }
    Map<String, String> byName = new HashMap<>();
    secret.forEach(
        (question, values) ->
            IntStream.range(0, values.size())
                .forEach(i -> byName.put(answer.id() + " " + question + " " + i, values.get(i))));
    onSecrets.accept(Secrets.of(byName));
    Map<String, List<String>> all = new LinkedHashMap<>(answer.answers());
    all.putAll(secret);
    return new InteractionResolved(
        answer.id(), answer.decision(), answer.option(), all, answer.message(), answer.by());
  }
}
