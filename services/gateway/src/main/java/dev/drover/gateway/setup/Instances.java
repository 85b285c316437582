package dev.drover.gateway.setup;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.fleet.FleetDirectory;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.NewAgent;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredAgent;
import io.vertx.core.Future;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes and removes named instances. Both can be repeated, and both answer once the workers have
 * taken them up.
 */
final class Instances {

  private static final int MAX_INSTANCES = 200;
  private static final int MAX_BYTES = 32 * 1024;

  private final FleetDirectory directory;
  private final SettingsStore store;

  Instances(FleetDirectory directory, SettingsStore store) {
    this.directory = directory;
    this.store = store;
  }

  /** Every agent of the catalog. A project must exist. */
  Future<List<AgentView>> list(@Nullable String project, String user) {
    Future<?> known =
        project == null
            ? Future.succeededFuture()
            : store.latest().map(stored -> stored.project(project));
    return known.map(checked -> directory.catalog().agentsFor(user, project));
  }

  /** An instance with the same id is replaced. */
  Future<NewAgent> create(NewAgent asked) {
    WorkerReport.AgentOffer type = directory.known(asked.type());
    check(asked, type);
    NewAgent agent = new NewAgent(asked.id(), type.id(), asked.path(), asked.env());
    return store.write(List.of(new StoredAgent(Setting.FORMAT, agent)), List.of()).map(agent);
  }

  Future<Status> remove(String id) {
    if (!directory.known(id).about().origin().equals(AgentAbout.API)) {
      throw notOurs(id);
    }
    return store
        .latest()
        .compose(
            stored ->
                store.delete(
                    Stream.concat(
                            Stream.of(StoredAgent.keyOf(id)),
                            stored.keysOfSecrets(name -> id.equals(name.agent())).stream())
                        .toList()));
  }

  private void check(NewAgent agent, WorkerReport.AgentOffer type) {
    if (!Ids.isAgentId(agent.id())) {
      throw Problem.invalid("An agent's id is up to 64 lower-case letters, digits, '-' and '_'.");
    }
    if (directory
        .offers()
        .anyMatch(
            offer ->
                offer.id().equals(agent.id()) && !offer.about().origin().equals(AgentAbout.API))) {
      throw notOurs(agent.id());
    }
    if (type.about().origin().equals(AgentAbout.API)) {
      throw Problem.invalid(
          "'%s' is itself an instance. Use its type, %s."
              .formatted(type.id(), type.about().type()));
    }
    if (Json.bytes(agent).length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception("An instance takes at most " + MAX_BYTES + " bytes.");
    }
    // Every heartbeat of every worker lists them all.
    if (directory
            .offers()
            .filter(
                offer ->
                    offer.about().origin().equals(AgentAbout.API) && !offer.id().equals(agent.id()))
            .map(WorkerReport.AgentOffer::id)
            .distinct()
            .count()
        >= MAX_INSTANCES) {
      throw ErrorCode.CONFLICT.exception(
          "There are already " + MAX_INSTANCES + " instances. Remove one first.");
    }
    Fields.checkPath(agent.path());
    agent.env().forEach(Instances::checkVariable);
  }

  private static void checkVariable(String name, String value) {
    Fields.checkVariable(name, value);
    if (Text.namesASecret(name) && NewAgent.referenceIn(value).isEmpty()) {
      throw Problem.invalid(
          "%1$s looks like a secret, and would be stored in Kafka as it is. Leave it out, and then set it with 'drover agents env'; or give it the value ${NAME} of a variable of the workers."
              .formatted(name));
    }
  }

  private static DroverException notOurs(String id) {
    return ErrorCode.CONFLICT.exception(
        "The agent '"
            + id
            + "' is built in or configured on a worker, so the API cannot replace or remove it.");
  }
}
