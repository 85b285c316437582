package dev.drover.discovery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.Incarnation;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.AgentView;
import dev.drover.platform.capabilities.Capabilities;
import dev.drover.platform.capabilities.CatalogEntry;
import dev.drover.platform.capabilities.ProbeResult;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Member.Presence;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CatalogMergeTest {
  private static final Instant NOW = Instant.parse("2026-01-02T00:00:00Z");
  private static final Abilities FALLBACK = models("from-descriptor");
  private final Capabilities known = Capabilities.empty();

  private static Abilities models(String... ids) {
    return Abilities.NONE.withModels(Abilities.Option.all(List.of(ids)), true);
  }

  private static Member worker(
      String id, Presence presence, String agent, String problem, WorkerReport.Cli cli) {
    WorkerReport.AgentOffer offer =
        new WorkerReport.AgentOffer(
            agent, agent, "lines", List.of(), List.of(), problem, AgentAbout.PLAIN, cli);
    return new Member(
        Role.WORKER,
        new Incarnation(id, 1),
        presence,
        WorkerReport.of(Map.of(), 1, List.of(offer)));
  }

  /** A live worker with the agent "bot" for each key. */
  private static Fleet giving(String... keys) {
    return new Fleet(
        IntStream.range(0, keys.length)
            .mapToObj(
                i ->
                    worker(
                        "w" + i,
                        Presence.LIVE,
                        "bot",
                        null,
                        new WorkerReport.Cli(
                            true,
                            FALLBACK,
                            List.of(new WorkerReport.ProbeTarget(null, keys[i], false)),
                            null,
                            null)))
            .toList(),
        9);
  }

  private ProbeResult probed(String key, int hoursAgo, Abilities abilities) {
    ProbeResult result =
        new ProbeResult(
            1,
            key,
            "bot",
            null,
            NOW.minus(Duration.ofHours(hoursAgo)),
            abilities,
            abilities == null ? "It hung." : null);
    known.probes().put(result.recordKey(), result);
    return result;
  }

  private AgentView bot(String... keys) {
    return CatalogMerge.catalogOf(giving(keys), known).get("bot").agent();
  }

  private List<String> due(String... keys) {
    return ProbeSchedule.due(giving(keys), known, true, NOW).stream()
        .map(due -> due.probe().key() + " on " + due.worker().id())
        .toList();
  }

  @Test
  void anAgentIsReadyWhereALiveWorkerHasItInstalled() {
    WorkerReport.Cli none = WorkerReport.Cli.NONE;
    Map<String, CatalogEntry> catalog =
        CatalogMerge.catalogOf(
            new Fleet(
                List.of(
                    worker("w0", Presence.LOST, "old", null, none),
                    worker("w1", Presence.LIVE, "bot", "Install it.", none),
                    worker("w2", Presence.LIVE, "bot", null, none),
                    worker("w3", Presence.LIVE, "rare", "Install that.", none),
                    worker("w4", Presence.LEAVING, "last", null, none)),
                9),
            known);

    assertThat(catalog.keySet()).containsExactly("bot", "rare", "old", "last");
    assertThat(catalog.get("last").agent().reason()).startsWith("Worker w4 is draining");
    assertThat(catalog.get("bot").agent().ready()).isTrue();
    assertThat(catalog.get("bot").agent().workers())
        .containsExactly(
            new AgentView.OnWorker("w1", false, "Install it."),
            new AgentView.OnWorker("w2", true, null));
    assertThat(catalog.get("rare").agent().reason()).isEqualTo("Install that.");
    assertThat(catalog.get("old").agent().reason()).startsWith("No live worker");
  }

  @Test
  void aFailedProbeLeavesTheLastGoodResultAndElseTheFallback() {
    probed("v1", 3, null);
    assertThat(bot("v1"))
        .extracting(AgentView::source, AgentView::abilities, AgentView::probeError)
        .containsExactly("fallback", FALLBACK, "It hung.");
    probed("v1", 2, models("a"));
    assertThat(bot("v1"))
        .extracting(AgentView::source, AgentView::abilities, AgentView::probeError)
        .containsExactly("live", models("a"), null);
    assertThat(bot("v2"))
        .extracting(AgentView::source, AgentView::abilities)
        .containsExactly("cached", models("a"));
    probed("v1", 1, null);
    assertThat(bot("v1"))
        .extracting(AgentView::source, AgentView::abilities, AgentView::probeError)
        .containsExactly("cached", models("a"), "It hung.");
  }

  @Test
  void workersThatDifferAreLiveOnlyOnceEachHasAnswered() {
    probed("v1", 0, models("a", "b"));
    assertThat(bot("v1", "v2").source()).isEqualTo("cached");
    probed("v2", 0, models("b", "c"));
    assertThat(bot("v1", "v2"))
        .extracting(AgentView::source, AgentView::abilities)
        .containsExactly("live", models("a", "b", "c"));
  }

  @Test
  void oneWorkerIsProbedForEachKeyEveryDayOrEveryTwoHoursWhenDegraded() {
    assertThat(due("a", "a", "b")).containsExactly("a on w0", "b on w2");
    assertThat(ProbeSchedule.due(giving("a"), known, false, NOW)).isEmpty();
    probed("good", 23, FALLBACK);
    probed("old", 24, FALLBACK);
    probed("failed", 1, null);
    probed("failed long ago", 2, null);
    probed("signed out", 2, FALLBACK.withSignedIn(false));
    assertThat(due("good", "old", "failed", "failed long ago", "signed out"))
        .containsExactly("old on w1", "failed long ago on w3", "signed out on w4");
  }

  @Test
  void oldResultsGoExceptTheLastGoodOne() {
    ProbeResult first = probed("v1", 50, FALLBACK);
    probed("v2", 40, FALLBACK);
    probed("v3", 30, null);
    assertThat(ProbeSchedule.obsolete(giving("v3"), known, NOW)).containsExactly(first.recordKey());
  }
}
