package dev.drover.gateway.api;

import dev.drover.model.api.UserRole;
import dev.drover.model.event.Access;
import dev.drover.model.session.Session;

/** What an operation needs of its caller. An admin has every right. */
public enum Right {
  /** Needs no token. */
  NONE(UserRole.VIEWER),
  /**
   * Any user has it. Lists hold only sessions, and blobs are only those, that the user may read.
   */
  SIGNED_IN(UserRole.VIEWER),
  MANAGE_OWN_TOKENS(UserRole.VIEWER),
  MANAGE_OWN_CREDENTIALS(UserRole.MEMBER),
  WORK(UserRole.MEMBER),
  READ_SESSION(UserRole.VIEWER),
  CONTROL_SESSION(UserRole.MEMBER),
  OWN_SESSION(UserRole.MEMBER),
  INSPECT_CLUSTER(UserRole.ADMIN),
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
