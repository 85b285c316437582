package dev.drover.gateway.api;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.api.SessionView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Access;
import dev.drover.model.session.Session;
import dev.drover.platform.settings.SessionOwner;
import java.time.Instant;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who makes a request.
 *
 * @param token the id of the named token that they showed
 * @param expiresAt when what they showed stops being good
 * @param issuedAt when what they showed was issued, if that is known
 * @param agent present if it is no person, but the agent of one of that user's sessions
 */
public record Caller(
    String name,
    UserRole role,
    @Nullable String token,
    @Nullable Instant expiresAt,
    @Nullable Instant issuedAt,
    @Nullable Agent agent) {
  /** Whoever has the server's own token. */
  public static final Caller ROOT = new Caller(SessionOwner.ROOT_USER, UserRole.ADMIN, null, null);

  public static final Caller ANONYMOUS = new Caller("", UserRole.VIEWER, null, null);

  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{M}\\p{N}_.@+|:/='-]{1,128}");

  /** What the log's {@code by} says when it was no user. */
  private static final Pattern RESERVED =
      Pattern.compile("deadline|budget|drover|retention|policy(:.*)?");

  public Caller(String name, UserRole role, @Nullable String token, @Nullable Instant expiresAt) {
    this(name, role, token, expiresAt, null, null);
  }

  /** The agent of a session, in one epoch. It reaches only that session's children. */
  public record Agent(SessionId session, int epoch) {}

  /** What it dispatches belongs to the session's owner, whose role it does not get. */
  public static Caller agentOf(Session session) {
    return new Caller(
        session.by(), UserRole.MEMBER, null, null, null, new Agent(session.id(), session.epoch()));
  }

  /** Throws a {@link DroverException} unless a user can have this name. */
  public static void checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw Problem.invalid(
          "A user's name is 1 to 128 letters, digits and marks such as '.', '@' and '-', with no space.");
    }
    if (RESERVED.matcher(name).matches()) {
      throw Problem.invalid(
          "The log uses the name '" + name + "' for Drover's own decisions. Choose another.");
    }
  }

  @JsonIgnore
  public boolean isAdmin() {
    return role == UserRole.ADMIN;
  }

  public Caller issued(Instant time) {
    return new Caller(name, role, token, expiresAt, time, agent);
  }

  /** Whose idempotency keys and whose rate it uses. No user's name has a space. */
  public String account() {
    return agent == null ? name : "session " + agent.session();
  }

  /** Whose sessions a listing is limited to. */
  public @Nullable String reader() {
    return isAdmin() ? null : name;
  }

  public boolean mayRead(Session session) {
    if (agent != null) {
      return agent.session().equals(session.settings().parent());
    }
    return isAdmin() || session.accessOf(name) != Access.NONE;
  }

  public boolean mayRead(SessionView session) {
    if (agent != null) {
      return agent.session().equals(session.parent());
    }
    return isAdmin()
        || name.equals(session.owner())
        || Stream.of(name, Session.EVERYONE).anyMatch(session.sharedWith()::containsKey);
  }
}
