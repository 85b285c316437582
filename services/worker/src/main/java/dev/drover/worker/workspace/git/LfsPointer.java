package dev.drover.worker.workspace.git;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What git stores in place of a file that LFS tracks. */
public record LfsPointer(String sha256, long bytes) {
  public static final int MAX_BYTES = 1024;

  private static final int IDS_PER_CALL = 10_000;
  private static final Pattern FORM =
      Pattern.compile(
          "version https://git-lfs\\.github\\.com/spec/v1\noid sha256:([0-9a-f]{64})\nsize (\\d{1,18})\n");

  public static Optional<LfsPointer> parse(byte[] blob) {
    return Optional.of(FORM.matcher(new String(blob, UTF_8)))
        .filter(Matcher::matches)
        .map(fields -> new LfsPointer(fields.group(1), Long.parseLong(fields.group(2))));
  }

  /** The pointers among these objects, by id. Others, and missing ones, are passed over. */
  public static Map<String, LfsPointer> among(Git git, Collection<String> ids) {
    Map<String, LfsPointer> pointers = new LinkedHashMap<>();
    for (List<String> some : Iterables.partition(ids, IDS_PER_CALL)) {
      List<String> small =
          catFile(git, "--batch-check", some)
              .lines()
              .map(line -> line.split(" ", -1))
              .filter(header -> header[1].equals("blob") && Long.parseLong(header[2]) < MAX_BYTES)
              .map(header -> header[0])
              .toList();
      String batch = small.isEmpty() ? "" : catFile(git, "--batch", small);
      int at = 0;
      while (at < batch.length()) {
        int start = batch.indexOf('\n', at) + 1;
        String[] header = batch.substring(at, start - 1).split(" ", -1);
        int end = start + Integer.parseInt(header[2]);
        parse(batch.substring(start, end).getBytes(ISO_8859_1))
            .ifPresent(pointer -> pointers.put(header[0], pointer));
        at = end + 1;
      }
    }
    return pointers;
  }

  /** One character for each byte, so that sizes count characters. */
  private static String catFile(Git git, String mode, List<String> ids) {
    return new String(
        git.withInput(String.join("\n", ids).getBytes(ISO_8859_1))
            .bytes("cat-file", "--buffer", mode),
        ISO_8859_1);
  }

  public String text() {
    return "version https://git-lfs.github.com/spec/v1\noid sha256:"
        + sha256
        + "\nsize "
        + bytes
        + "\n";
  }

  /** Where a git directory keeps the content. */
  public static String pathOf(String sha256) {
    return "lfs/objects/%s/%s/%s".formatted(sha256.substring(0, 2), sha256.substring(2, 4), sha256);
  }
}
