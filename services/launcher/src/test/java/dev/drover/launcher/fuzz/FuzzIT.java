package dev.drover.launcher.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FuzzIT {
  @Test
  void noParserCrashesHangsOrOutgrowsASmallHeap(@TempDir Path directory) {
    try (Machine machine = new Machine(directory)) {
      assertThat(
              machine
                  .exec(
                      Machine.JAVA,
                      "-Xmx64m",
                      "-cp",
                      System.getProperty("java.class.path"),
                      Fuzz.class.getName(),
                      System.getProperty("fuzz.seed", "1"),
                      System.getProperty("fuzz.inputs", "1000"))
                  .within(Duration.ofMinutes(3))
                  .succeeds())
          .endsWith("0 faults\n");
    }
  }
}
