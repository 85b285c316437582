package dev.drover.platform.config;

import org.jspecify.annotations.Nullable;

/**
 * One key of drover.yaml.
 *
 * @param path such as {@code gateway.port}. A {@code *} stands for a name that the user chooses.
 * @param byDefault the value of an absent key, as a file would spell it
 * @param description in Markdown, with links that start at docs/reference
 */
public record ConfigKey(String path, Type type, @Nullable String byDefault, String description) {
  /** The form of a key's value. */
  public enum Type {
    /** It holds further keys. */
    SECTION,
    /** A list whose items each hold further keys. */
    SECTIONS,
    /** A mapping whose keys the user chooses. */
    MAP,
    LIST,
    TEXT,
    BOOLEAN,
    NUMBER,
    DURATION,
    SIZE,
    PATH,
    URL,
    COMMAND
  }

  /** The path of the section that holds this key, which is empty at the top level. */
  String parent() {
    return path.substring(0, Math.max(0, path.lastIndexOf('.')));
  }

  String name() {
    return path.substring(path.lastIndexOf('.') + 1);
  }
}
