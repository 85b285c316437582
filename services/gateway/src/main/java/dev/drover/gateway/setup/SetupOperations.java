package dev.drover.gateway.setup;

import static dev.drover.gateway.api.Operation.Trait.HAS_PERSONAL_FORM;
import static dev.drover.gateway.api.Operation.Trait.IGNORES_UNKNOWN_FIELDS;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.model.api.NewSecret;
import dev.drover.model.api.Policy;
import dev.drover.model.api.Project;
import dev.drover.model.api.Rotation;
import dev.drover.model.api.SecretView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Secrets, projects and policies. These are the settings that sessions share. */
public final class SetupOperations {
  /**
   * Whose secrets to list. With no field, everyone's, the names of personal ones too.
   *
   * @param agent only this agent's secrets
   * @param project only this project's secrets
   * @param personal only the caller's own secrets
   */
  record SecretQuery(@Nullable String agent, @Nullable String project, boolean personal) {}

  record OneSecret(String secret) {}

  record SecretList(List<SecretView> secrets) {}

  record OneProject(String project) {}

  record ProjectList(List<Project> projects) {}

  record OnePolicy(String policy) {}

  record PolicyList(List<Policy> policies) {}

  record TryPolicy(String policy, @JsonUnwrapped Policy.Trial trial) {}

  /**
   * With no filter, the list has everyone's secrets, and a personal secret shows its {@code owner}.
   * With {@code personal}, this concerns the caller's own credentials. Without it, the right is
   * {@code inspect_cluster}.
   */
  static final Operation<SecretQuery, SecretList> SECRETS =
      Operation.get("secrets", "/v1/secrets", SecretQuery.class, SecretList.class)
          .summary("List secrets, masked")
          .needs(Right.WORK)
          .needsWhen(in -> !in.personal(), Right.INSPECT_CLUSTER)
          .traits(HAS_PERSONAL_FORM)
          .handledBy(
              Secrets.class,
              (secrets, in, call) -> secrets.list(in, call.user()).map(SecretList::new));

  /**
   * With {@code personal}, this concerns the caller's own credentials. Without it, the right is
   * {@code change_cluster}.
   */
  static final Operation<NewSecret, SecretView> SET_SECRET =
      Operation.post("setSecret", "/v1/secrets", NewSecret.class, SecretView.class)
          .summary("Set a secret")
          .needs(Right.MANAGE_OWN_CREDENTIALS)
          .needsWhen(in -> !in.personal(), Right.CHANGE_CLUSTER)
          .traits(HAS_PERSONAL_FORM)
          .auditing("name", "agent", "project", "owner", "git", "hosts", "clearHosts")
          .handledBy(Secrets.class, (secrets, in, call) -> secrets.set(in, call.user()));

  /** The reply comes once every secret is encrypted with that key. */
  static final Operation<NoFields, Rotation> ROTATE_SECRETS =
      Operation.post("rotateSecrets", "/v1/secrets/rotate", NoFields.class, Rotation.class)
          .summary("Encrypt every secret with the primary key")
          .needs(Right.CHANGE_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .handledBy(Secrets.class, (secrets, in, call) -> secrets.rotate());

  static final Operation<OneSecret, Status> REMOVE_SECRET =
      Operation.delete("removeSecret", "/v1/secrets/{secret}", OneSecret.class, Status.class)
          .summary("Remove a secret. A member may remove only their own")
          .needs(Right.MANAGE_OWN_CREDENTIALS)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .auditing("secret")
          .handledBy(
              Secrets.class, (secrets, in, call) -> secrets.remove(in.secret(), call.caller()));

  static final Operation<NoFields, ProjectList> PROJECTS =
      Operation.get("projects", "/v1/projects", NoFields.class, ProjectList.class)
          .summary("List projects")
          .needs(Right.WORK)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .handledBy(Projects.class, (projects, in, call) -> projects.list().map(ProjectList::new));

  static final Operation<Project, Project> SAVE_PROJECT =
      Operation.post("saveProject", "/v1/projects", Project.class, Project.class)
          .summary("Make or replace a project")
          .needs(Right.CHANGE_CLUSTER)
          .auditing("id", "allowHosts")
          .handledBy(Projects.class, (projects, in, call) -> projects.save(in));

  static final Operation<OneProject, Project> PROJECT =
      Operation.get("project", "/v1/projects/{project}", OneProject.class, Project.class)
          .summary("Get a project")
          .needs(Right.WORK)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .rpc("GetProject")
          .handledBy(Projects.class, (projects, in, call) -> projects.get(in.project()));

  static final Operation<OneProject, Status> REMOVE_PROJECT =
      Operation.delete("removeProject", "/v1/projects/{project}", OneProject.class, Status.class)
          .summary("Remove a project and its secrets")
          .needs(Right.CHANGE_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .auditing("project")
          .handledBy(Projects.class, (projects, in, call) -> projects.remove(in.project()));

  static final Operation<NoFields, PolicyList> POLICIES =
      Operation.get("policies", "/v1/policies", NoFields.class, PolicyList.class)
          .summary("List the policies")
          .needs(Right.SIGNED_IN)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .handledBy(Policies.class, (policies, in, call) -> policies.list().map(PolicyList::new));

  static final Operation<Policy, Policy> SAVE_POLICY =
      Operation.post("savePolicy", "/v1/policies", Policy.class, Policy.class)
          .summary("Make or replace a policy")
          .needs(Right.CHANGE_CLUSTER)
          .auditing("id")
          .handledBy(Policies.class, (policies, in, call) -> policies.save(in));

  static final Operation<OnePolicy, Policy> POLICY =
      Operation.get("policy", "/v1/policies/{policy}", OnePolicy.class, Policy.class)
          .summary("Get a policy")
          .needs(Right.SIGNED_IN)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .rpc("GetPolicy")
          .handledBy(Policies.class, (policies, in, call) -> policies.get(in.policy()));

  static final Operation<OnePolicy, Status> REMOVE_POLICY =
      Operation.delete("removePolicy", "/v1/policies/{policy}", OnePolicy.class, Status.class)
          .summary("Remove a policy")
          .needs(Right.CHANGE_CLUSTER)
          .traits(IGNORES_UNKNOWN_FIELDS)
          .auditing("policy")
          .handledBy(Policies.class, (policies, in, call) -> policies.remove(in.policy()));

  static final Operation<TryPolicy, Policy.Ruling> TRY_POLICY =
      Operation.post("tryPolicy", "/v1/policies/{policy}/try", TryPolicy.class, Policy.Ruling.class)
          .summary("See what a policy would decide about a tool call")
          .needs(Right.SIGNED_IN)
          .handledBy(
              Policies.class, (policies, in, call) -> policies.tryOn(in.policy(), in.trial()));

  private SetupOperations() {}
}
