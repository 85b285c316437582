package dev.drover.worker.workspace.checkpoint;

import dev.drover.model.Text;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.disk.FileNames;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells people what a checkpoint could not hold. */
public final class UnsavedPaths {
  private static final int MAX_NAMED = 10;

  private UnsavedPaths() {}

  /** A user's own files are never restored, so they count only {@code withWorkspace}. */
  public static List<Entry> in(Function<Area, List<Entry>> areas, boolean withWorkspace) {
    return Stream.of(Area.WORK, Area.GIT, Area.STATE, Area.HOME)
        .filter(area -> withWorkspace || area != Area.WORK)
        .flatMap(area -> areas.apply(area).stream())
        .filter(entry -> entry.kind() == Entry.Kind.UNSAVED)
        .toList();
  }

  /** Such as: {@code 'a', 'b' (permission is denied).} */
  public static String describe(List<Entry> unsaved) {
    return unsaved.stream()
        .collect(
            Collectors.groupingBy(
                entry -> String.valueOf(entry.text()), TreeMap::new, Collectors.toList()))
        .entrySet()
        .stream()
        .map(group -> namesOf(group.getValue()) + " (" + group.getKey() + ")")
        .collect(Collectors.joining("; ", "", "."));
  }

  private static String namesOf(List<Entry> entries) {
    return entries.stream()
            .limit(MAX_NAMED)
            .map(entry -> "'" + Text.oneLine(FileNames.display(entry.path()), 200) + "'")
            .collect(Collectors.joining(", "))
        + (entries.size() > MAX_NAMED ? " and " + (entries.size() - MAX_NAMED) + " more" : "");
  }
}
