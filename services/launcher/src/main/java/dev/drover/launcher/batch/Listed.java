package dev.drover.launcher.batch;

import java.util.List;

/**
 * An entry of one of a batch's lists, and where the user wrote it.
 *
 * @param place such as {@code repos.txt, line 4}
 */
record Listed<T>(T value, String place) {
  static <T> List<T> valuesOf(List<Listed<T>> entries) {
    return entries.stream().map(Listed::value).toList();
  }
}
