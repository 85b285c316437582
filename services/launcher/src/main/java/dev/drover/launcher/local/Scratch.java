package dev.drover.launcher.local;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;

/** A temporary directory. Its files have random names, so none is named by an agent. */
public record Scratch(Path directory) implements AutoCloseable {
  public static Scratch create() {
    return in(Path.of(System.getProperty("java.io.tmpdir")));
  }

  /**
   * In a directory of objects, git's own clean-up knows the name, should this process be killed.
   */
  public static Scratch in(Path parent) {
    return new Scratch(Disk.privateDirectory(parent.resolve("tmp_objdir-drover-" + Ids.random())));
  }

  /** Nothing is there yet. */
  public Path newPath() {
    return directory.resolve(Ids.random());
  }

  @Override
  public void close() {
    Disk.delete(directory);
  }
}
