package dev.drover.worker.workspace.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SizeLimitTest {
  @Test
  void tooManyFilesCostOnlyTheirDirectory() {
    List<FileNode> nodes =
        Stream.concat(
                Stream.of("app", "app/main.js", "app/modules"),
                IntStream.range(0, 100_000).mapToObj(n -> "app/modules/" + n % 50 + "/" + n))
            .map(path -> new FileNode(path, Path.of(path)))
            .toList();

    assertThat(SizeLimit.leftOut(nodes, 0).keySet())
        .extracting(node -> node.path)
        .containsExactly("app/modules");
  }
}
