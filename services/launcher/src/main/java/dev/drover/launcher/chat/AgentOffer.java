package dev.drover.launcher.chat;

import dev.drover.client.DroverClient;
import dev.drover.client.History;
import dev.drover.client.Received;
import dev.drover.model.Daemons;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.Abilities.Option;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.AgentUpdated;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionUpdated;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The models and commands of the session's own agent: those that the catalog lists, and those that
 * it has reported itself. The chat's thread gives it events, and any thread may ask it.
 */
final class AgentOffer {
  private static final int SEARCHED_PAGES = 5;
  private static final int PATIENCE_SECONDS = 5;

  /** Follows who runs, as the report of a guest says nothing of the session's own agent. */
  private static final class Reports {
    volatile String agent;
    volatile @Nullable AgentUpdated latest;
    private boolean guestRuns;

    Reports(String agent) {
      this.agent = agent;
    }

    void accept(Payload data) {
      if (data instanceof SessionAssigned assigned) {
        guestRuns = assigned.agent() != null && !assigned.agent().equals(agent);
      } else if (data instanceof AgentUpdated report && !guestRuns) {
        latest = report;
      } else if (data instanceof SessionUpdated updated
          && !updated.settings().agent().equals(agent)) {
        agent = updated.settings().agent();
        latest = null;
      }
    }
  }

  private final DroverClient client;
  private final SessionView session;
  private final Reports reports;
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private volatile List<AgentView> catalog = List.of();
  private volatile @Nullable AgentUpdated earlierReport;

  AgentOffer(DroverClient client, SessionView session) {
    this.client = client;
    this.session = session;
    reports = new Reports(session.agent());
  }

  /** Reads the catalog and the earlier events in the background. If that fails, less is offered. */
  void load(long cursor) {
    CompletableFuture.allOf(
            inBackground(() -> catalog = client.setup().agents(session.project())),
            inBackground(() -> earlierReport = lastReportUpTo(cursor)))
        .orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
        .whenComplete((done, failure) -> loaded.complete(null));
  }

  /** It never fails, and is done within seconds. */
  CompletableFuture<Void> loaded() {
    return loaded;
  }

  void accept(Payload data) {
    reports.accept(data);
  }

  String agent() {
    return reports.agent;
  }

  /** Those that could take a turn. */
  List<String> agents() {
    return catalog.stream()
        .filter(known -> known.ready() && known.features().contains("turns"))
        .map(AgentView::id)
        .toList();
  }

  List<Option> models() {
    return offered(Abilities::models, AgentUpdated::models);
  }

  /** Without their slash. */
  List<Option> commands() {
    return offered(Abilities::commands, AgentUpdated::commands);
  }

  /** The chat's commands and the agent's, as they are typed. */
  Stream<String> commandWords() {
    return Stream.concat(
        Stream.of(ChatCommand.values()).map(ChatCommand::word),
        commands().stream().map(command -> "/" + command.id()));
  }

  Optional<String> modelInUse() {
    return report().map(AgentUpdated::model);
  }

  private Optional<AgentUpdated> report() {
    return Optional.ofNullable(reports.latest)
        .or(
            () ->
                Optional.ofNullable(earlierReport).filter(old -> agent().equals(session.agent())));
  }

  private List<Option> offered(
      Function<Abilities, List<Option>> listed, Function<AgentUpdated, List<String>> reported) {
    Map<String, Option> byId = new LinkedHashMap<>();
    Stream.concat(
            catalog.stream()
                .filter(known -> known.id().equals(agent()))
                .flatMap(known -> listed.apply(known.abilities()).stream()),
            report().stream().flatMap(report -> Option.all(reported.apply(report)).stream()))
        .forEach(option -> byId.putIfAbsent(option.id(), option));
    return List.copyOf(byId.values());
  }

  private @Nullable AgentUpdated lastReportUpTo(long cursor) {
    long before = cursor + 1;
    for (int pages = 0; pages < SEARCHED_PAGES && before > session.firstSeq(); pages++) {
      History page =
          client.events(session.id(), Map.of("before", String.valueOf(before), "deltas", "false"));
      Reports found = new Reports(session.agent());
      page.events().stream().map(Received::data).forEach(found::accept);
      if (found.latest != null || !page.more() || page.events().isEmpty()) {
        return found.latest;
      }
      before = page.events().get(0).seq();
    }
    return null;
  }

  private static CompletableFuture<Void> inBackground(Runnable read) {
    return CompletableFuture.runAsync(
        read, task -> Daemons.named("drover-offer").newThread(task).start());
  }
}
