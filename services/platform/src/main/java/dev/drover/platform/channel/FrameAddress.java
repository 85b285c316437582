package dev.drover.platform.channel;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The key of a frame's record, and the associated data of its encryption. So a frame counts only in
 * its own stream, direction and place.
 *
 * @param to the rank of the incarnation that it is for
 * @param number from 0 in each direction
 */
record FrameAddress(long to, long from, long number, String stream) {
  private static final Pattern KEY = Pattern.compile("(\\d{1,18})/(\\d{1,18})/(\\d{1,18})/(.+)");

  static Optional<FrameAddress> parse(String key) {
    Matcher parts = KEY.matcher(key);
    return parts.matches()
        ? Optional.of(
            new FrameAddress(
                Long.parseLong(parts.group(1)),
                Long.parseLong(parts.group(2)),
                Long.parseLong(parts.group(3)),
                parts.group(4)))
        : Optional.empty();
  }

  String key() {
    return to + "/" + from + "/" + number + "/" + stream;
  }

  byte[] associatedData() {
    return ("channel/" + key()).getBytes(UTF_8);
  }
}
