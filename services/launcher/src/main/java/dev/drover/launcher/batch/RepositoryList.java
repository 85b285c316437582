package dev.drover.launcher.batch;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.InputFile;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.CommandWords;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;

/** Reads repositories as people name them: by a URL, or by a path with or without {@code ~}. */
final class RepositoryList {
  private static final Pattern COMMENT = Pattern.compile("(^|\\h)#.*");
  private static final Pattern SURROUNDING_SPACE = Pattern.compile("^\\h++|(?<!\\h)\\h++$");

  /** As for git, whatever has a colon before its first slash. */
  private static final Pattern URL = Pattern.compile("[^/:]+:");

  private final Path directory;
  private final boolean isRemote;

  /**
   * @param directory where a relative path starts
   * @param isRemote whether a full path may exist only on the workers
   */
  RepositoryList(Path directory, boolean isRemote) {
    this.directory = directory;
    this.isRemote = isRemote;
  }

  static RepositoryList here(GatewayOptions gatewayOptions) {
    return new RepositoryList(Path.of("").toAbsolutePath(), gatewayOptions.isRemote());
  }

  /** One to a line. Blank lines and comments are passed over. */
  List<Listed<String>> in(InputFile file) {
    List<Listed<String>> repositories = new ArrayList<>();
    Iterator<String> lines = file.text().lines().iterator();
    for (int line = 1; lines.hasNext(); line++) {
      String text = COMMENT.matcher(lines.next()).replaceFirst("");
      text = SURROUNDING_SPACE.matcher(text).replaceAll("");
      if (!text.isEmpty()) {
        Listed.add(repositories, resolve(text, file.place(line)), file, line);
      }
    }
    if (repositories.isEmpty()) {
      throw ErrorCode.INVALID_REQUEST.exception(
          file.name() + " names no repository. Write one URL or path on each line.");
    }
    return repositories;
  }

  /** The values of {@code --repo}. They are numbered in messages, as a URL may hold a login. */
  List<Listed<String>> ofFlags(List<String> values) {
    List<Listed<String>> repositories = new ArrayList<>();
    for (String value : values) {
      String place = values.size() == 1 ? "--repo" : "--repo number " + (repositories.size() + 1);
      repositories.add(new Listed<>(resolve(value, place), place));
    }
    return repositories;
  }

  private String resolve(String text, String place) {
    if (text.isEmpty() || text.chars().anyMatch(Character::isISOControl)) {
      throw ErrorCode.INVALID_REQUEST.exception(
          place + ": Give one URL or path, as UTF-8 text with no tab or other control character.");
    }
    if (URL.matcher(text).lookingAt()) {
      if (text.contains(" ")) {
        throw ErrorCode.INVALID_REQUEST.exception(
            place + ": A URL has no spaces. Give one repository, and put # before a remark.");
      }
      return text;
    }
    Path path = CommandWords.path(text, directory);
    if (!Files.isDirectory(path) && !(isRemote && text.startsWith("/"))) {
      throw ErrorCode.DIRECTORY_NOT_FOUND.exception(
          "%s: The directory %s does not exist. Give a whole URL, or a path from the current directory."
              .formatted(place, Text.oneLine(path.toString(), 300)));
    }
    return path.toString();
  }
}
