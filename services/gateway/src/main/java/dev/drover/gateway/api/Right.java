package dev.drover.gateway.api;

import dev.drover.model.api.UserRole;
import dev.drover.model.event.Access;
import dev.drover.model.session.Session;

/** What an operation needs of its caller. An admin has every right. */
public enum Right {
  /** Needs no token. */
  NONE(UserRole.VIEWER),
  /**
   * Any user has it. A list holds only what the user may read, and a blob is served only if the
   * user may read it.
   */
  SIGNED_IN(UserRole.VIEWER),
  /** Make and revoke one's own tokens and sign-ins. */
  MANAGE_OWN_TOKENS(UserRole.VIEWER),
  /** Store and remove one's own keys and logins. */
  MANAGE_OWN_CREDENTIALS(UserRole.MEMBER),
  /** Start sessions, tasks, batches and automations, upload files, and read projects. */
  WORK(UserRole.MEMBER),
  /** Own the session, or have it shared for viewing or control. */
  READ_SESSION(UserRole.VIEWER),
  /** Own the session, or have it shared for control. */
  CONTROL_SESSION(UserRole.MEMBER),
  /** Own the session. */
  OWN_SESSION(UserRole.MEMBER),
  /** Read the cluster's settings, users and audit trail. */
  INSPECT_CLUSTER(UserRole.ADMIN),
  /** Change the cluster's settings, workers and users. */
  CHANGE_CLUSTER(UserRole.ADMIN);

  private final UserRole role;

  Right(UserRole role) {
    this.role = role;
  }

  /** The least role that can hold the right. */
  public UserRole role() {
    return role;
  }

  public boolean concernsASession() {
    return this == READ_SESSION || this == CONTROL_SESSION || this == OWN_SESSION;
  }

  /** Changes to sessions are not audited, because each session's own log records them. */
  public boolean isAudited() {
    return this == MANAGE_OWN_TOKENS || this == MANAGE_OWN_CREDENTIALS || this == CHANGE_CLUSTER;
  }

  /** For a caller who is no admin. */
  public boolean isHeld(Caller caller, Session session) {
    if (caller.agent() != null) {
      return caller.mayRead(session);
    }
    return switch (this) {
      case OWN_SESSION -> session.by().equals(caller.name());
      case CONTROL_SESSION -> session.accessOf(caller.name()) == Access.CONTROL;
      default -> caller.mayRead(session);
    };
  }
}
