package dev.drover.platform.settings;

import static java.util.Objects.requireNonNull;

import dev.drover.model.api.Team;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who is in which team, and so which teams pay for a session and bind it. Immutable. */
public final class Memberships {
  /** How a team lists a user, from the closest to the loosest. */
  private enum Listing {
    BY_NAME,
    BY_GROUP,
    AS_EVERYONE,
    NOT
  }

  private final List<Team> teams;
  private final Function<String, List<String>> groupsOf;
  private final Map<String, List<Team>> byUser = new ConcurrentHashMap<>();

  Memberships(Stream<Team> teams, Function<String, List<String>> groupsOf) {
    this.teams = teams.sorted(Comparator.comparing(Team::id)).toList();
    this.groupsOf = groupsOf;
  }

  /** By id. */
  public List<Team> all() {
    return teams;
  }

  public Optional<Team> find(@Nullable String id) {
    return teams.stream().filter(team -> team.id().equals(id)).findFirst();
  }

  /** Those that name the user come first, then those of their groups, then those of everyone. */
  public List<Team> of(String user) {
    return teams.isEmpty()
        ? teams
        : byUser.computeIfAbsent(
            user,
            name ->
                teams.stream()
                    .filter(team -> listing(team, name) != Listing.NOT)
                    .sorted(Comparator.comparing(team -> listing(team, name)))
                    .toList());
  }

  /**
   * The teams that may pay for the user's sessions, the default first. One with a budget comes
   * before one without, so joining a team lifts no limit unasked. A team of everyone pays only for
   * those who have no other, or it would be a way around their own team's budget.
   */
  public List<Team> payersFor(String user) {
    List<Team> own =
        of(user).stream().filter(team -> listing(team, user) != Listing.AS_EVERYONE).toList();
    return (own.isEmpty() ? of(user) : own)
        .stream().sorted(Comparator.comparing(team -> !team.hasBudget())).toList();
  }

  /** The session's own team. If it has none, or that has been removed, its owner's default pays. */
  public Optional<Team> payerOf(SessionOwner owner) {
    return find(owner.team()).or(() -> payersFor(owner.user()).stream().findFirst());
  }

  /** The team whose budgets the session is held to: its payer, or else a team of everyone. */
  public Optional<Team> budgetedTeamOf(SessionOwner owner) {
    return Stream.concat(
            payerOf(owner).stream(),
            teams.stream().filter(team -> team.members().contains(Team.EVERYONE)))
        .filter(Team::hasBudget)
        .findFirst();
  }

  /**
   * The teams whose requirements bind the session: its own, and every team that its owner is in.
   */
  public List<Team> binding(SessionOwner owner) {
    return Stream.concat(find(owner.team()).stream(), of(owner.user()).stream())
        .filter(team -> team.require() != null)
        .distinct()
        .toList();
  }

  /** Whether a team requires a policy of the session. */
  public boolean requirePolicyOf(SessionOwner owner) {
    return binding(owner).stream()
        .anyMatch(team -> requireNonNull(team.require()).policy() != null);
  }

  /**
   * The team that forbids the session the cluster's keys, sign-ins and git credentials, if one
   * does.
   */
  public Optional<Team> forbiddingClusterCredentials(SessionOwner owner) {
    return binding(owner).stream()
        .filter(team -> requireNonNull(team.require()).ownCredentials())
        .findFirst();
  }

  private Listing listing(Team team, String user) {
    List<String> members = team.members();
    // A user may be named like a group, and is not in it for that.
    if (!user.startsWith(Team.GROUP_PREFIX) && members.contains(user)) {
      return Listing.BY_NAME;
    }
    if (groupsOf.apply(user).stream()
        .anyMatch(group -> members.contains(Team.GROUP_PREFIX + group))) {
      return Listing.BY_GROUP;
    }
    return members.contains(Team.EVERYONE) ? Listing.AS_EVERYONE : Listing.NOT;
  }
}
