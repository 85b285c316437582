package dev.drover.agent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a CLI keeps its sign-in in a JSON file. With this, a worker keeps the tokens outside the
 * sandbox and refreshes them itself. No method blocks, or changes the file that it is given.
 */
public interface SignInFormat {
  /**
   * What the CLI sends to its provider.
   *
   * @param expiresAt absent if it does not expire, or cannot be refreshed
   */
  record Token(String value, @Nullable Instant expiresAt, ModelProvider provider) {
    /** Leaves out the value. */
    @Override
    public String toString() {
      return "a token for " + provider.hosts();
    }
  }

  /** A POST of JSON that asks for new tokens. */
  record Refresh(URI url, ObjectNode body) {
    /** Leaves out the body, which holds a token. */
    @Override
    public String toString() {
      return url.toString();
    }
  }

  /** One of the credentials of the agent's {@link Profile}. */
  String path();

  /** Empty if the file holds no sign-in that this format knows. */
  Optional<Token> tokenIn(ObjectNode file);

  /** A file with no secret in it, with which the CLI sends the placeholder and never refreshes. */
  ObjectNode disguise(ObjectNode file, String placeholder);

  /** The request that the CLI itself would make, with these variables. */
  Refresh refreshOf(ObjectNode file, Map<String, String> environment);

  /** The file as the CLI would write it after this reply. Empty if the reply has no token. */
  Optional<ObjectNode> refreshed(ObjectNode file, ObjectNode reply, Instant now);
}
