package dev.drover.agent.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds a program, and says what to do when it cannot run. */
final class Programs {
  private static final int FIRST_LINE_BYTES = 256;

  private Programs() {}

  /** The program's full path, and any arguments that go before the caller's. */
  static List<String> find(String program, Path directory, Map<String, String> environment) {
    return File.separatorChar == '\\'
        ? WindowsCommand.resolve(program, directory.toString(), environment, new RealDisk())
        : List.of(findOnUnix(program, directory, environment).toString());
  }

  static DroverException notOnPath(String program) {
    return ErrorCode.COMMAND_NOT_FOUND.exception(
        "The command '%s' is not on the service's PATH. Install it there, or give its full path as the agent's command."
            .formatted(program));
  }

  private static Path findOnUnix(String program, Path directory, Map<String, String> environment) {
    boolean isPath = program.contains("/");
    List<Path> found =
        (isPath
                ? Stream.of("")
                : Pattern.compile(":").splitAsStream(environment.getOrDefault("PATH", "")))
            // A relative PATH entry would let a file in the workspace stand in for the agent.
            .filter(entry -> isPath || entry.startsWith("/"))
            .map(entry -> directory.resolve(entry).resolve(program))
            .filter(Files::isRegularFile)
            .toList();
    if (found.isEmpty()) {
      throw isPath
          ? ErrorCode.COMMAND_NOT_FOUND.exception(
              "The command " + directory.resolve(program) + " does not exist. Correct its path.")
          : notOnPath(program);
    }
    return found.stream()
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.COMMAND_NOT_EXECUTABLE.exception(
                    "The command %1$s is not executable. Run: chmod +x %1$s"
                        .formatted(found.get(0))));
  }

  /** For a program that was found, and that the system then refused to start. */
  static DroverException cannotStart(String program, String reason) {
    return ErrorCode.START_FAILED.exception(
        "Cannot start %s: %s. %s".formatted(program, reason, adviceOn(firstLineOf(program))));
  }

  /** Editors hide both of these faults. */
  private static String adviceOn(String firstLine) {
    if (firstLine.startsWith("\uFEFF#!")) {
      return "The script has a byte order mark before its #! line. Save it as UTF-8 without one.";
    }
    return firstLine.startsWith("#!") && firstLine.endsWith("\r")
        ? "The script has Windows line ends (CRLF). Save it with LF line ends."
        : "If it is a script, check its #! line and its line ends.";
  }

  /** Empty if the file cannot be read. */
  private static String firstLineOf(String program) {
    try (InputStream bytes = new FileInputStream(program)) {
      return new String(bytes.readNBytes(FIRST_LINE_BYTES), UTF_8).split("\n", 2)[0];
    } catch (IOException e) {
      return "";
    }
  }

  private static final class RealDisk implements WindowsCommand.Disk {
    @Override
    public boolean isFile(String path) {
      return new File(path).isFile();
    }

    @Override
    public String read(String path) {
      try {
        return new String(Files.readAllBytes(Path.of(path)), UTF_8);
      } catch (IOException e) {
        throw cannotStart(path, "it cannot be read");
      }
    }
  }
}
