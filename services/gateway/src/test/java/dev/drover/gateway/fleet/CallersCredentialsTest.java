package dev.drover.gateway.fleet;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.Abilities;
import dev.drover.model.api.AgentAbout;
import dev.drover.model.api.AgentView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Payload.LimitsUpdated;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.PlanLimit;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.Records;
import dev.drover.platform.capabilities.CatalogEntry;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Format;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSecret;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What follows for tasks, handoffs and plans from whose credentials a caller has. */
class CallersCredentialsTest {
  private static final Caller BOB = new Caller("bob", UserRole.MEMBER, null, null);
  private static final List<String> KEYS = List.of("BOT_KEY");

  /** The cluster has a key only for the second. */
  private static final List<WorkerReport.AgentOffer> OFFERS =
      List.of(
          offer("keyless", "It is not signed in.", "code", "review"), offer("ready", null, "code"));

  private static final Fleet FLEET = new Fleet(List.of(sandboxedWorker()), 1);

  private final SettingsLog settings = new SettingsLog(new MemoryTopic());
  @AutoClose private SessionRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig =
        new SessionRig(
            new GatewayRig(directory), SessionRig.limitsOf(directory, "{}"), () -> FLEET, settings);
  }

  @Test
  void aTaskByCapabilityGetsAnAgentThatIsReadyForItsCaller() {
    storeKey("keyless", "ann", null);

    assertThat(agentOfTask(ANN, "code")).isEqualTo("keyless");
    assertThat(agentOfTask(BOB, "code")).isEqualTo("ready");
    assertThat(agentOfTask(ANN, "review")).isEqualTo("keyless");
    assertThat(rig.outcome(BOB, "dispatch", "{'capability':'review','payload':'Go'}"))
        .startsWith("agent_not_ready")
        .contains("drover agents login keyless --personal");
  }

  @Test
  void aHandoffToAUserWarnsOfThePersonalCredentialsThatItLends() {
    storeKey("ready", "ann", null);

    assertThat(handOffToEve(ANN).path("warning").asText())
        .contains("eve can now use ann's personal credentials", "BOT_KEY of ready");
    assertThat(handOffToEve(BOB).hasNonNull("warning")).isFalse();
  }

  @Test
  void aPlansUsageIsShownOnlyToThoseWhoUseThatPlan() {
    storeKey("ready", "ann", null);
    storeKey("ready", "eve", null);
    storeKey("ready", null, "shop");
    AgentCatalog catalog =
        new FleetDirectory(
                () -> FLEET,
                worker -> 0,
                Map.of("ready", entryOf(OFFERS.get(1))),
                settings::current)
            .catalog();
    rig.gateway.loop.run(
        () -> catalog.planUsage().follow(rig.gateway.log, () -> {}, rig.gateway.faults));

    List<PlanLimit> anns = report("ann", "", 10);
    List<PlanLimit> clusters = report("bob", "", 20);
    List<PlanLimit> shops = report("carl", ",\"project\":\"shop\"", 30);

    assertThat(limitsOf(catalog, "ann", null)).isEqualTo(anns);
    assertThat(limitsOf(catalog, "ann", "shop")).isEqualTo(anns);
    assertThat(limitsOf(catalog, "carl", null)).isEqualTo(clusters);
    assertThat(limitsOf(catalog, "bob", "shop")).isEqualTo(shops);
    assertThat(limitsOf(catalog, "eve", null)).isEmpty();
  }

  private String agentOfTask(Caller caller, String capability) {
    return rig.run(caller, "dispatch", "{'capability':'%s','payload':'Go'}", capability)
        .path("agent")
        .asText();
  }

  private JsonNode handOffToEve(Caller owner) {
    String session = rig.run(owner, "create", "{'agent':'ready'}").path("id").asText();
    return rig.run(owner, "handoff", "{'session':'%s','user':'eve'}", session);
  }

  /** A new session of the owner's hears how much of its plan is used. */
  private List<PlanLimit> report(String owner, String moreSettings, double percent) {
    SessionId session = new SessionId("s_" + owner);
    List<PlanLimit> limits = List.of(new PlanLimit("5 hours", percent, null));
    rig.gateway.append(
        session,
        new SessionCreated(GatewayRig.settings("\"agent\":\"ready\"" + moreSettings), null, owner));
    rig.gateway.append(rig.gateway.event(session, new SessionAssigned("w1", 1)).inEpoch(1));
    rig.gateway.append(rig.gateway.event(session, new LimitsUpdated(limits)).inEpoch(1));
    rig.gateway.settle();
    return limits;
  }

  private List<PlanLimit> limitsOf(AgentCatalog catalog, String user, String project) {
    return rig.gateway.loop.get(() -> catalog.agentsFor(user, project).get(0).limits());
  }

  private void storeKey(String agent, String owner, String project) {
    StoredSecret.Name name = new StoredSecret.Name(agent, project, false, "BOT_KEY", owner, false);
    settings
        .write(StoredSecret.of(name, false, "a-key".getBytes(UTF_8), rig.keys, settings.current()))
        .join();
  }

  private static CatalogEntry entryOf(WorkerReport.AgentOffer offer) {
    AgentView view =
        new AgentView(
            offer.id(),
            offer.label(),
            offer.protocol(),
            true,
            null,
            offer.features(),
            offer.capabilities(),
            List.of(new AgentView.OnWorker("w1", true, null)),
            "live",
            null,
            null,
            Abilities.NONE,
            offer.about(),
            List.of(),
            null,
            null);
    return new CatalogEntry(CatalogEntry.FORMAT, 0, view, null, List.of());
  }

  private static WorkerReport.AgentOffer offer(String id, String problem, String... capabilities) {
    return new WorkerReport.AgentOffer(
        id,
        id,
        "test",
        List.of(AgentFeature.TURNS.toString()),
        List.of(capabilities),
        problem,
        Records.with(Records.with(AgentAbout.PLAIN, "keys", KEYS), "auth", "api-key"),
        new WorkerReport.Cli(
            true, null, List.of(), null, new WorkerReport.OwnKeys(true, KEYS, List.of())));
  }

  private static Member sandboxedWorker() {
    WorkerReport.WorkerSetup setup =
        new WorkerReport.WorkerSetup(0, List.of("bubblewrap"), List.of(), Map.of(), null, true);
    return new Member(
        Role.WORKER,
        new Incarnation("w1", 1),
        Member.Presence.LIVE,
        Records.with(WorkerReport.of(Map.of(), 8, OFFERS), "setup", setup),
        null,
        EnumSet.allOf(Format.class));
  }
}
