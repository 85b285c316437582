package dev.drover.platform.diff;

import dev.drover.platform.disk.FileNames;

/** Writes a file's name as git does where the name itself cannot stand. */
public final class QuotedPaths {
  private QuotedPaths() {}

  /** For JSON, which holds any name that is UTF-8. */
  public static String unlessUnicode(String path) {
    return FileNames.display(path).equals(path) ? path : quote(path);
  }

  /** For one line of text. */
  public static String unlessPrintable(String path) {
    return path.chars().anyMatch(Character::isISOControl) ? quote(path) : unlessUnicode(path);
  }

  public static String quote(String path) {
    StringBuilder quoted = new StringBuilder("\"");
    for (byte each : FileNames.encode(path)) {
      if (each == '"' || each == '\\') {
        quoted.append('\\').append((char) each);
      } else if (each < ' ' || each > '~') {
        quoted.append("\\%03o".formatted(each & 0xff));
      } else {
        quoted.append((char) each);
      }
    }
    return quoted.append('"').toString();
  }
}
