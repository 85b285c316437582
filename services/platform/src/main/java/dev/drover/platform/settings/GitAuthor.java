package dev.drover.platform.settings;

import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The name and the address that a user's commits carry. Neither can end a line or an address early.
 */
public record GitAuthor(String name, String email) {

  private static final Pattern SYNTAX = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}<> ]+");

  /** Git refuses a name that has nothing else. */
  private static final Pattern PUNCTUATION = Pattern.compile("[ .,:;\"'\\\\]*");

  public GitAuthor {
    name = SYNTAX.matcher(name).replaceAll(" ").strip();
    email = SYNTAX.matcher(email).replaceAll("");
    if (PUNCTUATION.matcher(name).matches()) {
      name = email;
    }
  }

  /** Empty for the root user with no profile, whose commits keep the machine's git identity. */
  public static Optional<GitAuthor> ofCommitsBy(String user, StoredSettings stored) {
    return of(user, stored)
        .or(
            () ->
                user.equals(SessionOwner.ROOT_USER)
                    ? Optional.empty()
                    : Optional.of(byNameOnly(user)));
  }

  /**
   * Their profile comes first, and then the identity provider. Empty if neither has a name or an
   * address.
   */
  public static Optional<GitAuthor> of(String user, StoredSettings stored) {
    Optional<StoredProfile> profile = stored.profile(user);
    Optional<StoredIdentity> identity = stored.identity(user);
    Optional<String> name =
        profile.map(StoredProfile::gitName).or(() -> identity.map(StoredIdentity::name));
    Optional<String> email =
        profile.map(StoredProfile::gitEmail).or(() -> identity.map(StoredIdentity::email));
    GitAuthor unknown = byNameOnly(user);
    return name.isEmpty() && email.isEmpty()
        ? Optional.empty()
        : Optional.of(new GitAuthor(name.orElse(unknown.name), email.orElse(unknown.email)));
  }

  /** For a user of whom only the name is known. */
  public static GitAuthor byNameOnly(String user) {
    return new GitAuthor(user, user.contains("@") ? user : user + "@drover.invalid");
  }

  /** As a trailer has it. */
  @Override
  public String toString() {
    return name + " <" + email + ">";
  }
}
