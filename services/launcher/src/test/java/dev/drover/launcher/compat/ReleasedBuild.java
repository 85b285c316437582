package dev.drover.launcher.compat;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** The last release, built from this repository's history and kept beside the other tools. */
final class ReleasedBuild {
  private static final String COMMIT = "87f74232301eb2a86c1643cf8258c797e7dd52fe";
  private static final Path HOME = Machine.CHECKOUT.resolve(".ci/.tools/released/" + COMMIT);

  /** The last step gives the directory its name, so a build that was cut short is never used. */
  private static final String BUILD =
      """
      git cat-file -e "$1^{commit}" || {
        echo "This clone lacks the released commit $1. Fetch it with: git fetch --unshallow"
        exit 1
      }
      git archive --output="$2/sources.tar" "$1"
      cd "$2"
      tar -xf sources.tar
      mvn --batch-mode --quiet -Dmaven.test.skip package -pl services/launcher -am
      rm -rf "$3.new"
      mkdir install
      mv services/launcher/target/drover.jar services/launcher/target/lib install
      mv install "$3.new"
      mv "$3.new" "$3"
      """;

  private ReleasedBuild() {}

  /** Blocks for about a minute the first time. */
  static ReleasedBuild get(Path scratch) throws IOException, InterruptedException {
    if (!Files.isDirectory(HOME)) {
      Files.createDirectories(HOME.getParent());
      Path sources = Disk.privateDirectory(scratch.resolve("released"));
      Path log = scratch.resolve("released.log");
      // With this process's own variables, as Maven needs the user's repository.
      Process build =
          new ProcessBuilder("sh", "-ec", BUILD, "sh", COMMIT, sources.toString(), HOME.toString())
              .directory(Machine.CHECKOUT.toFile())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      try {
        int exitCode = build.waitFor();
        assertThat(exitCode).as("The release's build: %s", Files.readString(log)).isZero();
      } finally {
        build.descendants().forEach(ProcessHandle::destroy);
        build.destroy();
      }
    }
    return new ReleasedBuild();
  }

  /** Runs its {@code drover} command. */
  Program drover(Machine machine, String... arguments) {
    Stream<String> java =
        Stream.of(
            Machine.JAVA,
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-jar",
            HOME.resolve("drover.jar").toString());
    return machine.exec(Stream.concat(java, Stream.of(arguments)).toArray(String[]::new));
  }
}
