package dev.drover.worker.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.network.Destination;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.Map;

/**
 * Lets the fuzzer reach the egress proxy's parsers, which are private to this package. Each char of
 * a text is one byte.
 */
public final class ProxyParsers {
  private static final Destination HOST = new Destination("a.example", 443);

  private ProxyParsers() {}

  public static void readUrl(String url) {
    unlessRefused(() -> RequestLine.inTunnel(HOST, true, url).path());
  }

  /** The first line is the path and the query, and each other line an Authorization header. */
  public static void swapCredentials(String lines) {
    List<String> parts = List.of(lines.split("\n", -1));
    MultiMap headers = MultiMap.caseInsensitiveMultiMap();
    // The HTTP decoder lets no control character through.
    parts.stream()
        .skip(1)
        .forEach(value -> headers.add("Authorization", value.replaceAll("[^ -~]", "?").strip()));
    unlessRefused(
        () ->
            new CredentialSwap(HOST, Map.of("held", "the-real-key")).apply(parts.get(0), headers));
  }

  public static void readGreeting(String bytes) {
    Greeting.of(bytes.getBytes(ISO_8859_1));
  }

  public static void maskReply(String bytes) {
    SecretMask mask = new SecretMask(List.of("sk-aaaaaaaaaaaaaaab"));
    Splitter.fixedLength(1000).split(bytes).forEach(piece -> mask.next(Buffer.buffer(piece)));
  }

  private static void unlessRefused(Runnable parse) {
    try {
      parse.run();
    } catch (Refusal refusal) {
      throw ErrorCode.INVALID_REQUEST.exception(refusal.getMessage());
    }
  }
}
