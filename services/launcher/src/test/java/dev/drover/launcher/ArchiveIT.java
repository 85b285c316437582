package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive of {@code -Pdist}, away from the checkout, read-only, and not as root. */
@Tag("tools")
class ArchiveIT {
  @Test
  void itRunsATurnAndCompletesCommands(@TempDir Path directory) throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
    Path archive =
        Disk.children(Machine.CHECKOUT.resolve("services/launcher/target")).stream()
            .filter(file -> file.toString().endsWith(".tar.gz"))
            .findFirst()
            .orElseThrow(() -> new AssertionError("Build with -Pdist"));
    Files.copy(archive, directory.resolve("drover.tar.gz"));
    String script =
        """
      set -e; cd "$0"; mkdir "a user"; export HOME="$0/a user"; cd
      tar xzf ../drover.tar.gz; mkdir bin; ln -s "$PWD"/drover-*/bin/drover bin; PATH=$PWD/bin:/usr/bin:/bin
      chmod -R a-w drover-*; trap 'drover down; chmod -R u+w drover-*' EXIT
      echo "as user $(id -u)"
      drover run demo --approvals allow héllo
      drover sessions
      source drover-*/deploy/completion.bash; set +e
      COMP_LINE='drover tokens re' COMP_WORDS=(drover tokens re) COMP_CWORD=2; _complete_drover; echo "completes to ${COMPREPLY[*]}"
      """;
    List<String> asAnother =
        System.getProperty("user.name").equals("root")
            ? List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
            : List.of();
    // Preparing takes half a minute, so the next test uses the checkout's class archives.
    try (Machine machine =
        new Machine(directory).set("LANG", "C").set("DROVER_AUTO_PREPARE", "false")) {
      Path file =
          Files.setPosixFilePermissions(
              Files.writeString(
                  directory.resolve("script"), script.replace("$0", directory.toString())),
              PosixFilePermissions.fromString("rw-r--r--"));
      assertThat(
              machine
                  .exec(
                      Stream.concat(asAnother.stream(), Stream.of("bash", file.toString()))
                          .toArray(String[]::new))
                  .succeeds())
          .contains("Done: your prompt", "héllo", "completes to revoke")
          .doesNotContain("as user 0");
    }
  }

  @Test
  void theJvmAcceptsBothClassArchivesThatTheSharedScriptPrepares(@TempDir Path directory) {
    try (Machine machine =
        new Machine(directory).set("DROVER_JAVA_OPTS", "-Xshare:on -Xlog:class+load")) {
      for (String command : List.of("serve", "sessions")) {
        assertThat(machine.drover(command, "--help").succeeds())
            .contains("dev.drover.launcher.Main source: shared objects file");
      }
    }
  }
}
