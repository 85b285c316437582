package dev.drover.platform.diff;

import dev.drover.platform.disk.FileNames;
import java.util.Collection;
import java.util.List;

/** Runs git in one repository. A command that fails throws {@code git_failed}. */
public interface GitRunner {
  /**
   * The variable that has glibc keep freed memory, and its value. Git otherwise gives zlib's
   * buffers back to the kernel after each object, which doubles the time to store many small files.
   */
  String KEEP_MEMORY = "MALLOC_TRIM_THRESHOLD_";

  int KEPT_BYTES = 16 << 20;

  /** Returns stdout. */
  byte[] run(byte[] input, String... arguments);

  /** The same, with one more environment variable. */
  GitRunner with(String variable, Object value);

  /** Stdout, without its line end. */
  default String line(String... arguments) {
    return FileNames.decode(run(new byte[0], arguments)).strip();
  }

  /** For a command with {@code -z}: every field of its input and its output ends with NUL. */
  default List<String> fields(Collection<String> input, String... arguments) {
    return FileNames.split(run(FileNames.join(input), arguments));
  }

  default List<String> fields(String... arguments) {
    return fields(List.of(), arguments);
  }
}
