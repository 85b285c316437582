package dev.drover.model.api;

import java.net.URI;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A link that signs one browser in, once.
 *
 * @param code what follows {@code #code=} in a link to any gateway
 * @param url the link on the gateway's public URL, if it has one
 */
public record Pairing(String code, @Nullable URI url, Instant expiresAt) {
  /** In the fragment, which a browser sends to no server and no proxy. */
  public static URI link(URI gateway, String code) {
    return URI.create(gateway.toString().replaceFirst("/+$", "") + "/#code=" + code);
  }

  /** Leaves out the code. */
  @Override
  public String toString() {
    return "a link until " + expiresAt;
  }
}
