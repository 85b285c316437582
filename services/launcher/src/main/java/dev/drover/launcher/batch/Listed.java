package dev.drover.launcher.batch;

import dev.drover.launcher.commands.InputFile;
import dev.drover.model.api.NewBatch;
import java.util.List;

/**
 * An entry of one of a batch's lists, and where the user wrote it.
 *
 * @param place such as {@code repos.txt, line 4}
 */
record Listed<T>(T value, String place) {
  /** Adds the entry of a line, unless the list is full. */
  static <T> void add(List<Listed<T>> entries, T value, InputFile file, int line) {
    if (entries.size() == NewBatch.MAX_ITEMS) {
      throw file.mistake(line, "A batch has at most 10,000 items. Split the list here.");
    }
    entries.add(new Listed<>(value, file.place(line)));
  }

  static <T> List<T> valuesOf(List<Listed<T>> entries) {
    return entries.stream().map(Listed::value).toList();
  }
}
