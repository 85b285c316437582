package dev.drover.gateway.diff;

import static java.util.Objects.requireNonNull;

import dev.drover.platform.blobs.DiskReserve;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.diff.Difference;
import dev.drover.platform.diff.Selection;
import dev.drover.platform.diff.Version;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one side of a checkpoint with its {@code WORK}, as git on the worker would have.
 *
 * @param exact false if a file is omitted, or needs a filter that only the worker has
 */
record SavedComparison(Comparison comparison, boolean exact) {
  /** The blobs, the files that they are made from, and the patch. */
  private static final int COPIES = 3;

  /** {@code directory} is empty, and the caller deletes it once it has read the result. */
  static SavedComparison of(
      Checkpoint checkpoint, Area from, Selection selection, Path directory, DiskReserve reserve) {
    String base = SavedDiffs.basesOf(checkpoint.manifest()).first();
    TemporaryGit git =
        TemporaryGit.init(directory, base != null && base.length() == 64 ? "sha256" : "sha1");
    if (requireNonNull(checkpoint.manifest().contents()).autoCrlf()) {
      git.line("config", "core.autocrlf", "input");
    }
    SavedSide before = new SavedSide(checkpoint, from, selection, git, directory);
    SavedSide after = new SavedSide(checkpoint, Area.WORK, selection, git, directory);
    List<Checkpoint.Difference> pairs = shown(checkpoint, from, after);
    Set<String> needed =
        selection.neededOf(pairs.stream().map(pair -> unread(pair, null)).toList());
    pairs.removeIf(pair -> !needed.contains(pair.path()));

    Map<String, Entry> older = entriesOf(pairs, Checkpoint.Difference::before);
    Map<String, Entry> newer = entriesOf(pairs, Checkpoint.Difference::after);
    Map<String, String> omitted = new HashMap<>(before.unreadable(older));
    omitted.putAll(after.unreadable(newer));
    older.keySet().removeAll(omitted.keySet());
    newer.keySet().removeAll(omitted.keySet());
    reserve.checkRoomFor(COPIES * (bytesOf(older) + bytesOf(newer)));

    Function<Set<String>, Map<String, Version>> committed =
        paths ->
            committed(
                before.isCommit()
                    ? older::get
                    : path -> checkpoint.entry(Area.BASE, path).orElse(null),
                paths,
                before);
    Map<String, Version> was =
        before.isCommit() ? before.storeAsTheyAre(older) : before.add(older, committed, omitted);
    Map<String, Version> is = after.add(newer, committed, omitted);

    List<Difference> differences = new ArrayList<>();
    for (Checkpoint.Difference pair : pairs) {
      String path = pair.path();
      differences.add(
          omitted.containsKey(path)
              ? unread(pair, omitted.get(path))
              : new Difference(path, was.get(path), is.get(path), null));
    }
    differences.removeIf(each -> !each.isReal());
    return new SavedComparison(
        Comparison.of(after.git(), directory, differences),
        omitted.isEmpty() && !after.needsAFilter());
  }

  /** Of scratch, a checkpoint also holds what the rules ignore. */
  private static List<Checkpoint.Difference> shown(
      Checkpoint checkpoint, Area from, SavedSide work) {
    List<Checkpoint.Difference> pairs = new ArrayList<>(checkpoint.differences(from, Area.WORK));
    pairs.removeIf(pair -> !Comparison.shows(pair.path()));
    if (requireNonNull(checkpoint.manifest().contents()).base() == null) {
      Set<String> ignored = work.ignored(pairs.stream().flatMap(SavedComparison::namesOf).toList());
      pairs.removeIf(pair -> namesOf(pair).anyMatch(ignored::contains));
    }
    return pairs;
  }

  /** What was not saved may be a directory, which a rule can ignore as a whole. */
  private static Stream<String> namesOf(Checkpoint.Difference pair) {
    return Stream.of(pair.before(), pair.after())
            .anyMatch(entry -> entry != null && entry.kind() == Entry.Kind.UNSAVED)
        ? Stream.of(pair.path(), pair.path() + "/-")
        : Stream.of(pair.path());
  }

  /** Git keeps the line ends of a file whose committed version has carriage returns. */
  private static Map<String, Version> committed(
      Function<String, @Nullable Entry> commit, Set<String> paths, SavedSide side) {
    Map<String, Entry> entries = new HashMap<>();
    paths.forEach(path -> entries.computeIfAbsent(path, commit));
    entries.values().removeIf(entry -> entry.kind() != Entry.Kind.FILE);
    entries.keySet().removeAll(side.unreadable(entries).keySet());
    return side.storeAsTheyAre(entries);
  }

  private static Map<String, Entry> entriesOf(
      List<Checkpoint.Difference> pairs, Function<Checkpoint.Difference, @Nullable Entry> side) {
    Map<String, Entry> entries = new HashMap<>();
    for (Checkpoint.Difference pair : pairs) {
      Entry entry = side.apply(pair);
      if (entry != null) {
        entries.put(pair.path(), entry);
      }
    }
    return entries;
  }

  private static long bytesOf(Map<String, Entry> entries) {
    return entries.values().stream().mapToLong(Entry::bytes).sum();
  }

  private static Difference unread(Checkpoint.Difference pair, @Nullable String why) {
    return new Difference(pair.path(), unknown(pair.before()), unknown(pair.after()), why);
  }

  private static @Nullable Version unknown(@Nullable Entry entry) {
    return entry == null ? null : Difference.UNKNOWN;
  }
}
