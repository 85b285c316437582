package dev.drover.platform.settings;

import java.util.Optional;

/** The name and the address that a user's commits carry. */
public record GitAuthor(String name, String email) {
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
}
