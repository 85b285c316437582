package dev.drover.client;

import dev.drover.model.api.AuditPage;
import dev.drover.model.api.AuditQuery;
import dev.drover.model.api.UserRemoval;
import dev.drover.model.api.UserView;
import java.util.List;
import java.util.Objects;

/** For admins: the cluster's users, and what they did. */
public final class UsersClient {
  private static final String PATH = "/v1/users";

  private record Users(List<UserView> users) {}

  private final Transport transport;

  UsersClient(Transport transport) {
    this.transport = transport;
  }

  /** By name. */
  public List<UserView> list() {
    return transport.get(PATH, Users.class).users();
  }

  /** Revokes their tokens, deletes their credentials, and stops their sessions. */
  public UserRemoval remove(String user) {
    return transport.delete(PATH + "/" + Transport.encode(user), UserRemoval.class);
  }

  /** One page of the audit trail. */
  public AuditPage audit(AuditQuery query) {
    return transport.get(
        "/v1/audit",
        AuditPage.class,
        "user",
        query.user(),
        "from",
        Objects.toString(query.from(), null),
        "to",
        Objects.toString(query.to(), null),
        "limit",
        Objects.toString(query.limit(), null),
        "cursor",
        query.cursor());
  }
}
