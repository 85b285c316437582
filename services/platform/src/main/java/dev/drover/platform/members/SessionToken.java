package dev.drover.platform.members;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What an agent shows a gateway to act as its session. A worker makes one for each epoch, and puts
 * its hash in its heartbeats. So the secret is never stored, and never passes through Kafka.
 */
public record SessionToken(SessionId session, String text) {
  private static final Pattern FORM = Pattern.compile("drs_[0-9a-f]{48}_([A-Za-z0-9_-]{1,64})");

  public static SessionToken mint(SessionId session) {
    return new SessionToken(session, "drs_" + Ids.random() + Ids.random() + "_" + session);
  }

  /** Empty if the text is some other kind of token. It need not be genuine. */
  public static Optional<SessionToken> parse(String text) {
    return Optional.of(FORM.matcher(text))
        .filter(Matcher::matches)
        .map(parts -> new SessionToken(new SessionId(parts.group(1)), text));
  }

  public String hash() {
    return HexFormat.of().formatHex(Ids.sha256().digest(text.getBytes(UTF_8)));
  }

  /** Leaves out the secret. */
  @Override
  public String toString() {
    return "the token of " + session;
  }
}
