package dev.drover.gateway.forge.rest;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.forge.Account;
import dev.drover.gateway.forge.Repository;
import dev.drover.model.Text;
import io.vertx.core.Future;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether someone may push to a repository on Gitea, which has no one call for it. Only a
 * repository's admins may ask for another account's permission, and the answer ignores teams whose
 * rights differ by unit. The list of assignees has every writer, but also the teams that only read.
 */
final class GiteaAccess {
  private static final Logger LOG = LoggerFactory.getLogger(GiteaAccess.class);
  private static final Set<String> WRITING = Set.of("write", "admin", "owner");

  private enum Membership {
    MEMBER,
    NO_MEMBER,
    HIDDEN
  }

  private final Repository repository;
  private final RestApi api;
  private final String root;

  GiteaAccess(Repository repository, RestApi api, String root) {
    this.repository = repository;
    this.api = api;
    this.root = root;
  }

  Future<Boolean> mayWrite(Account account) {
    String path = root + "/collaborators/" + RestApi.escape(account.login()) + "/permission";
    return api.find(path, 403, 404)
        .map(found -> found.filter(json -> Fields.account(json.path("user")).id() == account.id()))
        .compose(
            access ->
                access
                        .filter(json -> WRITING.contains(Fields.text(json, "/permission")))
                        .isPresent()
                    ? Future.succeededFuture(true)
                    : amongAssignees(account, access.isPresent()));
  }

  /** With {@code onlyByTeam}, Gitea has said that the account is no collaborator who writes. */
  private Future<Boolean> amongAssignees(Account account, boolean onlyByTeam) {
    return api.get(root + "/assignees")
        .compose(
            assignees ->
                has(Fields.items(assignees), account)
                    // A person's repository has no teams, and answers 405.
                    ? api.find(root + "/teams", 405)
                        .map(teams -> teams.map(Fields::items).orElse(List.of()))
                        .compose(teams -> byTeams(account, teams, onlyByTeam))
                    : Future.succeededFuture(false));
  }

  private Future<Boolean> byTeams(Account account, List<JsonNode> teams, boolean onlyByTeam) {
    Map<Boolean, List<JsonNode>> byWriting =
        teams.stream().collect(Collectors.partitioningBy(GiteaAccess::writesCode));
    List<JsonNode> readers = byWriting.getOrDefault(false, List.of());
    if (readers.isEmpty()) {
      return Future.succeededFuture(true);
    }
    return membership(account, byWriting.getOrDefault(true, List.of()))
        .compose(
            writer ->
                writer == Membership.MEMBER
                    ? Future.succeededFuture(true)
                    : byElimination(account, readers, onlyByTeam && writer != Membership.HIDDEN));
  }

  /** An assignee who owns the organization writes, and so does one who is in no reading team. */
  private Future<Boolean> byElimination(Account account, List<JsonNode> readers, boolean certain) {
    return api.get(root)
        .map(json -> RestApi.escape(Fields.requiredText(json, "/owner/login")))
        .compose(
            owner ->
                api.find(
                    "/users/%s/orgs/%s/permissions"
                        .formatted(RestApi.escape(account.login()), owner),
                    403,
                    404))
        .compose(
            rights ->
                rights.filter(json -> json.path("is_owner").asBoolean()).isPresent()
                    ? Future.succeededFuture(Membership.NO_MEMBER)
                    : membership(account, readers))
        .map(
            reader -> {
              if (reader == Membership.HIDDEN && !certain) {
                LOG.warn(
                    "Gitea hides from the git credential whether {} may write to {}, so Drover takes it for no. Add the credential's account to the teams that write, and make it an admin of the repository.",
                    Text.oneLine(account.login(), 100),
                    repository.url());
              }
              return reader == Membership.NO_MEMBER;
            });
  }

  /** Only a team's members and the organization's owners see who is in the team. */
  private Future<Membership> membership(Account account, List<JsonNode> teams) {
    List<Future<Optional<List<JsonNode>>>> lists =
        teams.stream()
            .map(team -> "/teams/" + Fields.number(team, "/id") + "/members" + Gitea.PAGED)
            .map(path -> api.findList(path, "", 403, 404))
            .toList();
    return Future.all(lists)
        .map(
            done -> {
              List<List<JsonNode>> seen =
                  lists.stream().flatMap(list -> list.result().stream()).toList();
              if (seen.stream().anyMatch(members -> has(members, account))) {
                return Membership.MEMBER;
              }
              return seen.size() == teams.size() ? Membership.NO_MEMBER : Membership.HIDDEN;
            });
  }

  private static boolean writesCode(JsonNode team) {
    return Set.of("admin", "owner").contains(Fields.text(team, "/permission"))
        || WRITING.contains(Fields.text(team, "/units_map/repo.code"));
  }

  private static boolean has(List<JsonNode> users, Account account) {
    return users.stream().anyMatch(user -> Fields.account(user).id() == account.id());
  }
}
