package dev.drover.worker.egress;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a client's first bytes in a tunnel say that it speaks. */
sealed interface Greeting {
  /** Larger than any real ClientHello. */
  int MAX_BYTES = 16 * 1024;

  /** More bytes are needed to tell. */
  record Unfinished() implements Greeting {}

  /** {@code serverName} is the one that its ClientHello asks for. */
  record Tls(@Nullable String serverName) implements Greeting {}

  record Http() implements Greeting {}

  record Other() implements Greeting {}

  static Greeting of(byte[] first) {
    Greeting greeting =
        first.length > 0 && first[0] == ClientHello.HANDSHAKE
            ? ClientHello.read(first)
            : ofText(first);
    // As HTTP it is read, and so refused. As another protocol it might be passed on unread.
    return greeting instanceof Unfinished && first.length >= MAX_BYTES ? new Http() : greeting;
  }

  /** A server may skip blank lines before a request, and may take a method in any letter case. */
  private static Greeting ofText(byte[] first) {
    Matcher method =
        Pattern.compile("\\s*+[A-Za-z]{1,20}\\s").matcher(new String(first, ISO_8859_1));
    if (method.lookingAt()) {
      return new Http();
    }
    return method.hitEnd() ? new Unfinished() : new Other();
  }
}
