package dev.drover.gateway.users;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.drover.gateway.api.Caller;
import dev.drover.gateway.api.Problem;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredIdentity;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one token of the identity provider says of its holder.
 *
 * @param name their full name
 * @param groups absent if the token has no such claim, which is not the same as having no groups
 */
public record ProviderStatement(
    Caller caller, @Nullable String name, @Nullable String email, @Nullable List<String> groups) {
  private static final int MAX_GROUPS = 2000;
  private static final int MAX_GROUP_CHARS = 48 * 1024;

  /**
   * Drops a name or an address that no commit can carry. Dropping a group could free its member.
   */
  public ProviderStatement {
    name = name != null && CommitText.isName(name.strip()) ? name.strip() : null;
    email = email != null && CommitText.isEmail(email) ? email : null;
    if (groups != null) {
      groups = groups.stream().distinct().sorted().toList();
      if (groups.size() > MAX_GROUPS
          || groups.stream().mapToInt(String::length).sum() > MAX_GROUP_CHARS) {
        throw Problem.forbidden(
            "The identity provider lists more groups for you than Drover keeps: %d, of %d characters in all. Ask an admin to have it send only the groups that Drover uses."
                .formatted(MAX_GROUPS, MAX_GROUP_CHARS));
      }
    }
  }

  /** A token that does not say when it was issued is older than any other. */
  Instant issuedAt() {
    return requireNonNullElse(caller.issuedAt(), Instant.EPOCH);
  }

  ProviderStatement withoutGroups() {
    return new ProviderStatement(caller, name, email, null);
  }

  /**
   * What is known once this is added. A user chooses which of their tokens to show, so only a later
   * token that lists groups can take a group away.
   */
  StoredIdentity addedTo(@Nullable StoredIdentity known) {
    Instant at = issuedAt();
    if (known == null) {
      return groups == null
          ? new StoredIdentity(
              Setting.FORMAT, caller.name(), caller.role(), at, name, email, List.of(), null)
          : new StoredIdentity(
              Setting.FORMAT, caller.name(), caller.role(), at, name, email, groups);
    }
    boolean isLater = at.isAfter(known.issuedAt());
    Instant groupsAt = known.groupsAt();
    List<String> allGroups = known.groups();
    if (groups != null && (groupsAt == null || at.isAfter(groupsAt))) {
      allGroups = groups;
      groupsAt = at;
    } else if (groups != null && at.equals(groupsAt)) {
      // Tokens tell the time in whole seconds, so either may be the later one.
      List<String> both = Stream.concat(allGroups.stream(), groups.stream()).toList();
      allGroups = requireNonNull(new ProviderStatement(caller, null, null, both).groups());
    }
    return new StoredIdentity(
        Setting.FORMAT,
        caller.name(),
        isLater ? caller.role() : known.role(),
        isLater ? at : known.issuedAt(),
        latest(known.name(), name, isLater),
        latest(known.email(), email, isLater),
        allGroups,
        groupsAt);
  }

  private static @Nullable String latest(
      @Nullable String known, @Nullable String said, boolean isLater) {
    return said != null && (isLater || known == null) ? said : known;
  }
}
