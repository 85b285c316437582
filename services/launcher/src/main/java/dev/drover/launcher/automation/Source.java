package dev.drover.launcher.automation;

import dev.drover.launcher.commands.InputFile;
import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Where in a file an automation stands. It gives a refusal the line of the field that it names.
 *
 * @param id empty if the automation has none
 * @param line its first
 * @param lines of its fields, by paths such as {@code task.verify.command}
 */
record Source(InputFile file, String id, int line, Map<String, Integer> lines) {
  /** A field in quotes, or before a colon at the start. */
  private static final Pattern FIELD = Pattern.compile("'([\\w.\\[\\]-]+)'|^([\\w.\\[\\]]+):");

  String place() {
    return file.place(line);
  }

  DroverException mistake(String sentence) {
    return ErrorCode.INVALID_REQUEST.exception(placed(sentence));
  }

  /** The gateway's refusal, with the place. An outage or a bad token is not the file's fault. */
  DroverException placed(DroverException refusal) {
    return ErrorCode.UNREACHABLE.matches(refusal) || ErrorCode.UNAUTHORIZED.matches(refusal)
        ? refusal
        : new DroverException(
            refusal.code(), placed(String.valueOf(refusal.getMessage())), refusal);
  }

  private String placed(String sentence) {
    String which = id.isEmpty() ? "" : " (" + YamlReader.nameOf(id) + ")";
    return file.place(lineNamedIn(sentence)) + which + ": " + sentence;
  }

  /** The most exact of the fields that it names, and the first of several such. */
  private int lineNamedIn(String sentence) {
    return FIELD
        .matcher(sentence)
        .results()
        .map(found -> found.group(found.group(1) != null ? 1 : 2))
        .flatMap(name -> pathEndingIn(name.replace("[", ".").replace("]", "")).stream())
        .reduce((first, next) -> next.startsWith(first + ".") ? next : first)
        .map(lines::get)
        .orElse(line);
  }

  /** The gateway may name a task's field as if the task stood alone. */
  private Optional<String> pathEndingIn(String name) {
    List<String> paths = lines.keySet().stream().filter(path -> path.endsWith("." + name)).toList();
    if (lines.containsKey(name)) {
      return Optional.of(name);
    }
    return paths.size() == 1 ? Optional.of(paths.get(0)) : Optional.empty();
  }

  /** Leaves out the file's text, which may hold a secret. */
  @Override
  public String toString() {
    return place();
  }
}
