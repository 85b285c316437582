package dev.drover.agent.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.DroverException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramsTest {
  @TempDir Path directory;

  private DroverException refused(String script) throws IOException {
    return Programs.cannotStart(
        Files.writeString(directory.resolve("bot"), script).toString(), "no");
  }

  @Test
  void aScriptThatCannotStartIsToldWhatItsEditorHides() throws IOException {
    assertThat(refused("\uFEFF#!/bin/sh\n")).hasMessageContaining("byte order mark");
    assertThat(refused("#!/bin/sh\r\necho\r\n")).hasMessageContaining("CRLF");
    assertThat(refused("#!/missing\necho\r\n")).hasMessageContaining("check its #! line");
  }
}
