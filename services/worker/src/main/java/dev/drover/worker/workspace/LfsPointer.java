package dev.drover.worker.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What git stores in place of a file that LFS tracks. */
record LfsPointer(String sha256, long bytes) {
  static final int MAX_BYTES = 1024;

  private static final Pattern FORM =
      Pattern.compile(
          "version https://git-lfs\\.github\\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize (\\d{1,18})\n");

  static Optional<LfsPointer> parse(byte[] blob) {
    return Optional.of(FORM.matcher(new String(blob, UTF_8)))
        .filter(Matcher::matches)
        .map(fields -> new LfsPointer(fields.group(1), Long.parseLong(fields.group(2))));
  }

  /** Where a git directory keeps the content. */
  static String pathOf(String sha256) {
    return "lfs/objects/%s/%s/%s".formatted(sha256.substring(0, 2), sha256.substring(2, 4), sha256);
  }
}
