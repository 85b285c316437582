package dev.drover.gateway.users;

import static dev.drover.gateway.api.Operation.Trait.DIAGNOSES;
import static dev.drover.gateway.api.Operation.Trait.FOR_AGENTS;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;
import static io.vertx.core.Future.succeededFuture;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.model.api.Identity;
import dev.drover.model.api.ProfileChange;
import dev.drover.model.api.UserRemoval;
import dev.drover.model.api.UserView;
import java.util.List;
import java.util.stream.Stream;

/** Users. The caller's own profile, and the cluster's users. */
public final class UserOperations {
  record OneUser(String user) {}

  record UserList(List<UserView> users) {}

  static final Operation<NoFields, Identity> ME =
      Operation.get("me", "/v1/me", NoFields.class, Identity.class)
          .summary("Get the caller's name, role and teams")
          .needs(Right.SIGNED_IN)
          .traits(FOR_AGENTS, DIAGNOSES, IGNORES_UNKNOWN_FIELDS)
          .handledBy(
              Profiles.class,
              (profiles, in, call) -> succeededFuture(profiles.identityOf(call.caller())));

  static final Operation<ProfileChange, Identity> UPDATE_PROFILE =
      Operation.patch("updateProfile", "/v1/me", ProfileChange.class, Identity.class)
          .summary("Set the name and the address on the caller's commits")
          .needs(Right.SIGNED_IN)
          .adjusting(UserOperations::takeNullAsEmpty)
          .auditing("gitName", "gitEmail")
          .handledBy(Profiles.class, Profiles::change);

  static final Operation<NoFields, UserList> USERS =
      Operation.get("users", "/v1/users", NoFields.class, UserList.class)
          .summary("List everyone whom the cluster knows")
          .needs(Right.INSPECT_CLUSTER)
          .handledBy(
              UserDirectory.class, (directory, in, call) -> directory.list().map(UserList::new));

  static final Operation<OneUser, UserRemoval> REMOVE_USER =
      Operation.delete("removeUser", "/v1/users/{user}", OneUser.class, UserRemoval.class)
          .summary("Revoke a user's tokens, delete their credentials, and stop their sessions")
          .needs(Right.CHANGE_CLUSTER)
          .auditing("user", "tokens", "credentials", "sessions")
          .handledBy(Removals.class, (removals, in, call) -> removals.remove(in.user(), call));

  private UserOperations() {}

  /** Once it is bound, a null could not be told from a field that was left out. */
  private static void takeNullAsEmpty(ObjectNode json) {
    Stream.of("gitName", "gitEmail")
        .filter(field -> json.path(field).isNull())
        .forEach(field -> json.put(field, ""));
  }
}
