package dev.drover.worker.workspace.clone;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.platform.bases.ImmutableFiles;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.clone.PackSet.Layer;
import dev.drover.worker.workspace.clone.PackSet.PackFile;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Remote;
import dev.drover.worker.workspace.git.RemoteRefs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings a {@link PackSet} up to date with its remote, in a repository that lasts only for that.
 */
final class PackSetBuilder {
  private static final int MAX_LAYERS = 16;

  /** The default branch and the other refs as they first were, which is nearly everything. */
  private static final int LARGE_LAYERS = 2;

  private final Remote remote;
  private final Path packs;
  private final Path repository;
  private final Git git;

  /**
   * @param packs holds the files of packs, each under its SHA-256
   * @param repository a free path, which the caller deletes
   */
  PackSetBuilder(Remote remote, Path packs, Path repository) {
    this.remote = remote;
    this.packs = packs;
    this.repository = repository;
    this.git = remote.git().with("GIT_DIR", repository);
  }

  /** {@code head} is the tip of the default branch, which is the least likely to be rewritten. */
  PackSet build(List<Layer> earlier, SortedSet<String> tips, @Nullable String head) {
    begin(earlier, RemoteRefs.objectFormatOf(tips.first()));
    fetch(without(tips, tipsOf(earlier)));
    // What a deleted or rewritten branch held must not reach a session that comes after.
    List<Layer> layers =
        earlier.stream()
            .limit(earlier.size() < MAX_LAYERS ? MAX_LAYERS : LARGE_LAYERS)
            .takeWhile(layer -> isReachable(layer, tips))
            .collect(Collectors.toCollection(ArrayList::new));
    addLayer(layers, Stream.ofNullable(head).toList());
    addLayer(layers, tips);
    Path shallow = repository.resolve("shallow");
    return new PackSet(
        PackSet.stateOf(tips),
        layers,
        Files.exists(shallow) ? new String(Disk.read(shallow), UTF_8).lines().toList() : List.of());
  }

  /** The earlier tips become refs, by which git tells the remote what it need not send. */
  private void begin(List<Layer> earlier, String objectFormat) {
    git.with("GIT_DEFAULT_REF_FORMAT", "files")
        .run("init", "--quiet", "--bare", "--template=", "--object-format=" + objectFormat);
    try {
      for (PackFile file : earlier.stream().flatMap(layer -> layer.files().stream()).toList()) {
        Files.createSymbolicLink(
            repository.resolve("objects/pack").resolve(file.name()), packs.resolve(file.sha256()));
      }
      Files.write(
          repository.resolve("packed-refs"),
          tipsOf(earlier).stream().map(tip -> tip + " refs/earlier/" + tip).toList());
    } catch (IOException e) {
      throw Disk.failure("write", repository, e);
    }
  }

  private void fetch(Set<String> wanted) {
    if (!wanted.isEmpty()) {
      git.withInput(revisions(wanted, Set.of()))
          .run(
              "fetch",
              "--quiet",
              "--stdin",
              "--no-tags",
              "--no-auto-gc",
              "--no-recurse-submodules",
              "--update-shallow",
              "--",
              remote.address());
    }
  }

  private boolean isReachable(Layer layer, Set<String> tips) {
    Set<String> former = without(layer.tips(), tips);
    return former.isEmpty()
        || git.withInput(revisions(former, tips))
            .run("rev-list", "--count", "--objects", "--max-count=1", "--stdin")
            .equals("0");
  }

  private void addLayer(List<Layer> layers, Collection<String> tips) {
    Set<String> held = tipsOf(layers);
    Set<String> added = without(tips, held);
    if (added.isEmpty()) {
      return;
    }
    Path output = Disk.emptyDirectory(repository.resolve("layer"));
    // One object of S3 holds 5 GB at most.
    List<String> names =
        git.withInput(revisions(added, held))
            .run(
                "pack-objects",
                "--quiet",
                "--revs",
                "--non-empty",
                "--delta-base-offset",
                "--max-pack-size=2g",
                output.resolve("pack").toString())
            .lines()
            .toList();
    names.forEach(
        name -> Disk.writeAtomically(output.resolve("pack-" + name + ".keep"), new byte[0], false));
    if (!names.isEmpty()) {
      layers.add(
          new Layer(List.copyOf(added), Disk.children(output).stream().map(this::adopt).toList()));
    }
  }

  private PackFile adopt(Path file) {
    PackFile described =
        new PackFile(
            String.valueOf(file.getFileName()),
            ImmutableFiles.sha256(file),
            ImmutableFiles.crc(file));
    try {
      Files.move(file, packs.resolve(described.sha256()), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Disk.failure("move", file, e);
    }
    return described;
  }

  private static Set<String> tipsOf(List<Layer> layers) {
    return layers.stream()
        .flatMap(layer -> layer.tips().stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Set<String> without(Collection<String> all, Set<String> some) {
    Set<String> rest = new TreeSet<>(all);
    rest.removeAll(some);
    return rest;
  }

  private static byte[] revisions(Set<String> included, Set<String> excluded) {
    return Stream.concat(included.stream(), excluded.stream().map(tip -> "^" + tip))
        .collect(Collectors.joining("\n", "", "\n"))
        .getBytes(UTF_8);
  }
}
