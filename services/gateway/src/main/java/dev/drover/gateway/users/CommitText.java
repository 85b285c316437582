package dev.drover.gateway.users;

import dev.drover.gateway.api.Problem;
import java.util.regex.Pattern;

/** What git takes, unchanged, as an author's name and address. */
final class CommitText {
  private static final int MAX_NAME_CHARS = 200;
  private static final int MAX_EMAIL_CHARS = 254;

  /** What ends a field or a line of a commit, or turns the text after it around. */
  private static final String UNFIT =
      "<>\\p{Cc}\\p{Cs}\\p{Zl}\\p{Zp}\\u202a-\\u202e\\u2066-\\u2069";

  private static final Pattern UNFIT_CHARACTER = Pattern.compile("[" + UNFIT + "]");

  /** Git refuses a name of nothing but punctuation. */
  private static final Pattern SUBSTANCE = Pattern.compile("[\\p{L}\\p{N}\\p{So}]");

  private static final Pattern EMAIL =
      Pattern.compile("[^@\\p{Z}%1$s]+@[^@\\p{Z}%1$s]+".formatted(UNFIT));

  private CommitText() {}

  static boolean isName(String text) {
    return text.length() <= MAX_NAME_CHARS
        && !UNFIT_CHARACTER.matcher(text).find()
        && SUBSTANCE.matcher(text).find();
  }

  static boolean isEmail(String text) {
    return text.length() <= MAX_EMAIL_CHARS && EMAIL.matcher(text).matches();
  }

  static void checkName(String text) {
    if (!isName(text)) {
      throw Problem.invalid(
          "'gitName' is one line of at most %d characters, with a letter or a digit, and with no '<', '>' or control character."
              .formatted(MAX_NAME_CHARS));
    }
  }

  static void checkEmail(String text) {
    if (!isEmail(text)) {
      throw Problem.invalid(
          "'gitEmail' is an address such as ann@example.com, of at most %d characters, with no space, '<' or '>'."
              .formatted(MAX_EMAIL_CHARS));
    }
  }
}
