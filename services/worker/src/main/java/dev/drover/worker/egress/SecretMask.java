package dev.drover.worker.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import java.net.URLEncoder;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Overwrites secrets in one reply with as many asterisks, also where a secret spans two pieces. */
final class SecretMask {
  /** Anything shorter turns up in ordinary downloads. */
  private static final int SHORTEST = 8;

  /** In Latin-1, where each char is one byte. The longest comes first. */
  private final List<String> secrets;

  private String held = "";

  SecretMask(Collection<String> values) {
    secrets =
        values.stream()
            .filter(value -> value.length() >= SHORTEST)
            .flatMap(
                value ->
                    Stream.of(value, URLEncoder.encode(value, UTF_8), value.replace("/", "\\/")))
            .distinct()
            .map(form -> new String(form.getBytes(UTF_8), ISO_8859_1))
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  /** For a header, or another text that is whole. */
  String mask(String text) {
    String masked = text;
    for (String secret : secrets) {
      masked = masked.replace(secret, "*".repeat(secret.length()));
    }
    return masked;
  }

  /**
   * What can be passed on now. Only the possible start of a secret is held back, so a stream is not
   * delayed.
   */
  Buffer next(Buffer piece) {
    if (secrets.isEmpty()) {
      return piece;
    }
    String read = piece.toString(ISO_8859_1);
    if (held.isEmpty()
        && secrets.stream().noneMatch(read::contains)
        && startOfUnfinished(read) == read.length()) {
      return piece;
    }
    String text = mask(held + read);
    int settled = startOfUnfinished(text);
    held = text.substring(settled);
    return Buffer.buffer(text.substring(0, settled).getBytes(ISO_8859_1));
  }

  /** What is left when the reply is whole. */
  Buffer rest() {
    return Buffer.buffer(held.getBytes(ISO_8859_1));
  }

  private int startOfUnfinished(String text) {
    for (int start = Math.max(0, text.length() - secrets.get(0).length());
        start < text.length();
        start++) {
      for (String secret : secrets) {
        if (text.regionMatches(start, secret, 0, text.length() - start)) {
          return start;
        }
      }
    }
    return text.length();
  }
}
