package dev.drover.worker.limits;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A line of {@code /proc/PID/mountinfo}.
 *
 * @param device such as {@code 0:32}
 * @param root the directory of the file system that is mounted
 * @param options those of the file system, among which a cgroup v1 names its controllers
 */
record Mount(String device, String root, String point, String type, List<String> options) {
  private static final Pattern LINE =
      Pattern.compile("\\d+ \\d+ (\\d+:\\d+) (\\S+) (\\S+) .*? - (\\S+) \\S* (\\S+)");
  private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

  static List<Mount> listedIn(Path mountinfo) {
    return KernelFiles.read(mountinfo)
        .lines()
        .map(LINE::matcher)
        .filter(Matcher::matches)
        .map(
            line ->
                new Mount(
                    line.group(1),
                    unescape(line.group(2)),
                    unescape(line.group(3)),
                    line.group(4),
                    List.of(line.group(5).split(",", -1))))
        .toList();
  }

  /** As {@code stat} reports it, for a file system with no disk, whose major number is 0. */
  long deviceNumber() {
    long minor = Long.parseLong(device.substring(device.indexOf(':') + 1));
    return (minor & 0xff) | ((minor & ~0xffL) << 12);
  }

  private static String unescape(String path) {
    return ESCAPE
        .matcher(path)
        .replaceAll(
            code ->
                Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 8))));
  }
}
