package dev.drover.platform.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.drover.platform.disk.Disk;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class PackWriterTest {
  private static final Path FULL_DISK = Path.of("/dev/full");

  @Test
  @EnabledOnOs(OS.LINUX)
  void aPackThatFindsNoRoomLetsGoOfItsFile() throws IOException {
    byte[] chunk = new byte[100_000];
    new Random(1).nextBytes(chunk);
    PackWriter pack = new PackWriter(FULL_DISK);
    assertThatIOException().isThrownBy(() -> pack.add("hash", chunk));
    assertThat(openFiles()).contains(FULL_DISK.toFile());

    assertThatIOException().isThrownBy(pack::close);

    assertThat(openFiles()).doesNotContain(FULL_DISK.toFile());
  }

  private static List<File> openFiles() throws IOException {
    List<File> files = new ArrayList<>();
    for (Path descriptor : Disk.children(Path.of("/proc/self/fd"))) {
      files.add(descriptor.toFile().getCanonicalFile());
    }
    return files;
  }
}
