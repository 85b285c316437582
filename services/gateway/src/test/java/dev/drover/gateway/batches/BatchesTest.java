package dev.drover.gateway.batches;

import static dev.drover.gateway.sessions.SessionRig.ANN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.control.Budgets;
import dev.drover.gateway.log.GatewayRig;
import dev.drover.gateway.log.MemoryTopic;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.BatchCounts;
import dev.drover.model.api.BatchItem;
import dev.drover.model.api.BatchView;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Failure;
import dev.drover.model.event.OnLost;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.SessionAssigned;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Payload.TurnCompleted;
import dev.drover.model.event.Payload.TurnStarted;
import dev.drover.model.event.Payload.UsageUpdated;
import dev.drover.model.event.Settings;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.event.Usage;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.json.Json;
import dev.drover.model.session.Session;
import dev.drover.model.usage.Prices;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.config.Limits;
import dev.drover.platform.members.Fleet;
import dev.drover.platform.members.Member;
import dev.drover.platform.members.Role;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredRemoval;
import io.vertx.core.Future;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Batches through the operations of two gateways that both run them. The test plays the worker. */
class BatchesTest {
  private static final Caller BOB = new Caller("bob", UserRole.MEMBER, null, null);
  private static final String TASK = "'task':{'agent':'full','payload':'Go.'}";
  private static final String THREE = TASK + ",'items':[{'key':'a'},{'key':'b'},{'key':'c'}]";

  private final MemoryTopic settingsTopic = new MemoryTopic();
  private final List<SessionRig> gateways = new ArrayList<>();
  private volatile boolean hasWorker = true;
  @AutoClose private GatewayRig rig;
  private Limits limits;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new GatewayRig(directory);
    limits = SessionRig.limitsOf(directory, "{sessionsPerUser: 8, requestsPerMinute: 100000}");
    addGateway();
    addGateway();
  }

  @AfterEach
  void nothingHasThrown() {
    assertThat(rig.faults.problem()).isEmpty();
  }

  @Test
  void tenThousandItemsStartOnlyAsManyAsMayRunAndLeaveTheOwnerHerOwnSessions() {
    String items =
        IntStream.range(0, 10_000)
            .mapToObj(i -> "{'key':%d,'payload':'%s'}".formatted(i, "x".repeat(100)))
            .collect(Collectors.joining(","));
    String id = create(TASK + ",'concurrency':3,'items':[" + items + "]");

    assertThat(view(id).counts()).isEqualTo(new BatchCounts(10_000, 9997, 0, 3, 0, 0, 0));
    finish(id, 1, TurnStatus.SUCCEEDED, 10);
    assertThat(statuses(id, 5))
        .containsExactly("pending", "succeeded", "pending", "pending", "queued");
    IntStream.range(0, 8).forEach(own -> gateways.get(0).create());
    assertThat(run(ANN, "list", "{}").path("sessions")).hasSize(12);
    assertThat(run(ANN, "list", "{'inBatch':false}").path("sessions")).hasSize(8);
    assertThat(run(ANN, "list", "{'label':'drover.batch=" + id + "'}").path("sessions")).hasSize(4);

    run(ANN, "cancelBatch", "{'batch':'" + id + "'}");
    List.of(0, 2, 3).forEach(item -> finish(id, item, TurnStatus.INTERRUPTED, 0));
    assertThat(view(id))
        .extracting(BatchView::status, BatchView::counts, BatchView::reason)
        .containsExactly(
            BatchView.Status.CANCELLED,
            new BatchCounts(10_000, 0, 0, 0, 1, 0, 9999),
            "The batch was cancelled by ann.");
  }

  @Test
  void everyCombinationGetsTheTasksFieldsWithItsItemsMergedIn() {
    String id =
        create(
            """
        'task':{'payload':'Go.','labels':{'x':'1'},'workspace':{'ref':'dev'},'verify':{'command':'make'}},'concurrency':2,
        'repos':['https://example.test/a.git','/srv/b'],'agents':['full:big'],
        'items':[{'key':'one','labels':{'y':'2'},'verify':{'attempts':5.0}},{'key':2,'prompt':'Other.'}]""");

    assertThat(view(id).items())
        .extracting(BatchItem::repo, BatchItem::key)
        .containsExactly(
            tuple("https://example.test/a.git", "one"),
            tuple("https://example.test/a.git", "2"),
            tuple("/srv/b", "one"),
            tuple("/srv/b", "2"));
    Settings first = task(id, 0).settings();
    assertThat(first.workspace())
        .isEqualTo(Workspace.cloneOf("https://example.test/a.git").withRef("dev"));
    assertThat(first.labels()).isEqualTo(Map.of("x", "1", "y", "2", "drover.batch", id));
    assertThat(first.options().verify())
        .extracting(Verify::command, Verify::attempts)
        .containsExactly("make", 5);
    assertThat(first)
        .extracting(Settings::model, Settings::onLost)
        .containsExactly("big", OnLost.CONTINUE);
    assertThat(task(id, 1).queue().get(0).text()).isEqualTo("Other.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      TASK,'repos':[]                                      | 'repos' is empty
      TASK,'items':[{'key':'a'},{'key':'b'},{'key':'a'}]   | items[2]: 'a' is a duplicate of items[0]
      TASK,'items':[{'key':'a'},{'payload':'x'}]           | items[1]: Each item needs a 'key'
      TASK,'items':[{'key':'a'},{'key':'b','modle':'x'}]   | items[1]: It is no valid task: there is no field 'modle'
      TASK,'items':[{'key':'a'},{'key':'b','prompt':' '}]  | items[1]: The task's prompt is empty
      TASK,'items':[{'key':'a'},{'key':'b','agent':'no'}]  | items[1]:
      TASK,'repos':['https://h/a.git','https://h/a/']      | repos[1]: 'https://h/a' is a duplicate of repos[0]
      TASK,'repos':['/a','b c']                            | repos[1]: 'url' must be
      TASK,'repos':['https://u:secret@h/a']                | repos[0]: A URL is stored in the log
      TASK,'agents':['full']                               | task: Beside 'agents'
      TASK,'concurrency':0                                 | 'concurrency' must be from 1 to 100
      TASK,'trial':0                                       | 'trial' must be from 1
      TASK,'publish':{'branch':'x'}                        | Scratch has no repository
      TASK,'repos':['/a'],'publish':{'branch':'x y'}       | 'publish.branch' must be
      TASK,'repos':['/a'],'publish':{'branch':'x','pullRequest':{'follow':true}} | cannot follow
      TASK,'repos':['/a'],'publish':{'branch':'x','push':false,'pullRequest':{}} | needs its branch pushed
      TASK,'repos':['/a'],'publish':{'branch':'x','pullRequest':{'base':'-x'}}   | 'publish.pullRequest.base' must be
      TASK,'from':{'session':'s_1'}                        | There is no session 's_1'
      TASK,'budget':{'costUsd':1}                          | A budget of cost needs one
      TASK,'repos':['/a'],'publish':{'branch':'x'},'items':[{'key':'a b'},{'key':'a/b'}] | items[1]: It would be published to the branch 'x-a-b', as items[0] is
      'task':{'agent':'full','modle':'x'},'items':[{'key':'a','payload':'x'}]            | task: It is no valid task: there is no field 'modle'
      'task':{'payload':'x'},'agents':['full','no']                                      | agents[1]:
      'task':{'payload':'x','agent':'full','delegation':{}}                              | cannot delegate
      'task':{'payload':'x','agent':'full','timeout':'9999999d'}                         | timeout
      'task':{'payload':'x','agent':'full','labels':{'drover.batch':'b_1'}}              | Drover sets the label
      'task':{'payload':'x','workspace':{'kind':'directory','path':'/a'}},'agents':['full','bare'] | one directory
      """)
  void badInputIsRefusedWithItsPlaceBeforeAnythingStarts(String fields, String refusal) {
    assertThat(outcome(ANN, "createBatch", "{" + fields.replace("TASK", TASK) + "}"))
        .contains(refusal)
        .doesNotContain("secret");
    assertThat(run(ANN, "batches", "{}").path("batches")).isEmpty();
    assertThat(run(ANN, "list", "{}").path("sessions")).isEmpty();
  }

  @Test
  void tooManyCombinationsAreRefused() {
    String repos =
        IntStream.range(0, 3334).mapToObj(i -> "'/r" + i + "'").collect(Collectors.joining(","));

    assertThat(outcome(ANN, "createBatch", "{" + THREE + ",'repos':[" + repos + "]}"))
        .startsWith("too_large")
        .contains("10002 combinations");
  }

  @Test
  void aRepeatOnAnotherGatewayIsTheSameBatchAndAReusedKeyIsRefused() {
    String id = create(THREE + ",'key':'k'");

    assertThat(
            gateways
                .get(1)
                .run(ANN, "createBatch", "%s", "{" + THREE + ",'key':'k'}")
                .path("id")
                .asText())
        .isEqualTo(id);
    assertThat(outcome(ANN, "createBatch", "{" + TASK + ",'key':'k'}")).startsWith("key_reused");
    assertThat(run(ANN, "list", "{}").path("sessions")).hasSize(3);
  }

  @Test
  void aTrialHoldsTheRestAndARetryRunsOnlyWhatFailed() {
    String id = create(THREE + ",'trial':1");
    String batch = "{'batch':'" + id + "'}";
    finish(id, 0, TurnStatus.FAILED, 10);
    assertThat(view(id))
        .extracting(BatchView::status, BatchView::done)
        .containsExactly(BatchView.Status.HELD, true);

    run(ANN, "resumeBatch", batch);
    finish(id, 1, TurnStatus.SUCCEEDED, 10);
    run(ANN, "retryBatch", batch);
    assertThat(statuses(id, 3)).containsExactly("pending", "succeeded", "pending");
    List.of(0, 2).forEach(item -> finish(id, item, TurnStatus.SUCCEEDED, 10));

    assertThat(view(id).status()).isEqualTo(BatchView.Status.FINISHED);
    assertThat(view(id).items())
        .extracting(BatchItem::runs, item -> item.usage().inputTokens())
        .containsExactly(tuple(2, 20L), tuple(1, 10L), tuple(1, 10L));
    assertThat(Json.tree(view(id).usage())).isEqualTo(run(ANN, "usage", "{}").path("total"));
    assertThat(outcome(ANN, "retryBatch", batch)).contains("nothing to retry");
    assertThat(outcome(ANN, "resumeBatch", batch)).contains("holds no items");
  }

  @Test
  void oneBudgetCountsRunningTasksTogetherAndARetryNeedsALargerOne() {
    String id = create(THREE + ",'concurrency':2,'budget':{'tokens':100}");
    List.of(0, 1).forEach(item -> fromWorker(begin(task(id, item)), new UsageUpdated(tokens(60))));
    settle();
    assertThat(List.of(task(id, 0), task(id, 1)))
        .allMatch(task -> task.phase() == Session.Phase.STOPPING);
    List.of(0, 1).forEach(item -> finish(id, item, TurnStatus.INTERRUPTED, 60));

    assertThat(view(id).items())
        .extracting(item -> item.status() + " " + item.error().code())
        .containsOnly("cancelled budget_exceeded");
    assertThat(outcome(ANN, "retryBatch", "{'batch':'" + id + "'}")).startsWith("budget_exceeded");
    run(ANN, "retryBatch", "{'batch':'" + id + "','budget':{'tokens':500}}");
    assertThat(statuses(id, 3)).containsExactly("pending", "pending", "queued");
  }

  @Test
  void aTaskThatAloneUsesUpTheBudgetPointsToItsBatch() {
    String id = create(TASK + ",'budget':{'tokens':100}");
    Session task = fromWorker(begin(task(id, 0)), new UsageUpdated(tokens(120)));

    assertThat(Budgets.breach(task, Prices.NONE, rig.clock.instant()).orElseThrow().message())
        .contains("retry its batch with a larger budget");
  }

  @Test
  void agentsAreRankedBySuccessAndThenByCostOnceAllHaveEnded() {
    String id = create("'task':{'payload':'Go.'},'agents':['full:a','full:b','full:c']");
    finish(id, 0, TurnStatus.FAILED, 1);
    finish(id, 1, TurnStatus.SUCCEEDED, 30);
    assertThat(view(id).items()).extracting(BatchItem::rank).containsOnlyNulls();

    finish(id, 2, TurnStatus.SUCCEEDED, 20);
    assertThat(view(id).items())
        .extracting(BatchItem::model, BatchItem::rank)
        .containsExactly(tuple("a", 3), tuple("b", 2), tuple("c", 1));
  }

  @Test
  void aDeletedTaskKeepsItsResultAndIsNotRunAgainByANewGateway() {
    String id = create(TASK);
    finish(id, 0, TurnStatus.SUCCEEDED, 10);
    BatchView before = view(id);
    run(ANN, "delete", "{'session':'" + before.items().get(0).task() + "'}");
    rig.clock.advance(Duration.ofDays(2));
    gateways.clear();
    addGateway();

    assertThat(view(id)).isEqualTo(before);
    assertThat(run(ANN, "list", "{}").path("sessions")).isEmpty();
  }

  @Test
  void withNoWorkerItemsWaitAndTheBatchSaysWhy() {
    String id = create(THREE + ",'concurrency':1");
    hasWorker = false;
    finish(id, 0, TurnStatus.SUCCEEDED, 10);
    assertThat(view(id).reason()).contains("worker");
    assertThat(statuses(id, 3)).containsExactly("succeeded", "queued", "queued");

    hasWorker = true;
    rig.clock.advance(BatchRunner.PAUSE.plusSeconds(1));
    assertThat(statuses(id, 3)).containsExactly("succeeded", "pending", "queued");
    assertThat(view(id).reason()).isNull();
  }

  @Test
  void theBatchOfAUserWhoWasRemovedStartsNothingMore() {
    String id = create(THREE + ",'concurrency':1");
    new SettingsLog(settingsTopic)
        .write(List.of(new StoredRemoval(1, "ann", rig.clock.instant())), List.of());
    settle();
    finish(id, 0, TurnStatus.INTERRUPTED, 0);

    assertThat(view(id))
        .extracting(BatchView::done, BatchView::reason)
        .containsExactly(true, "The batch's owner was removed.");
    assertThat(run(ANN, "list", "{}").path("sessions")).hasSize(1);
  }

  @Test
  void anotherUserNeitherSeesNorChangesItNorUsesItsOwnersSessionsInOne() {
    String id = create(TASK);
    SessionId anns = gateways.get(0).create();

    assertThat(
            List.of("batch", "batchCsv", "cancelBatch", "resumeBatch", "retryBatch", "removeBatch"))
        .allSatisfy(
            op ->
                assertThat(outcome(BOB, op, "{'batch':'" + id + "'}"))
                    .startsWith("batch_not_found"));
    assertThat(run(BOB, "batches", "{}").path("batches")).isEmpty();
    assertThat(run(Caller.ROOT, "batches", "{}").path("batches")).hasSize(1);
    String from = "{" + TASK + ",'from':{'session':'" + anns + "'}}";
    assertThat(outcome(BOB, "createBatch", from)).startsWith("session_not_found");
    String blob = Json.text(Blobs.describe(anns, new byte[1], "text/plain"));
    assertThat(
            outcome(
                BOB,
                "createBatch",
                "{" + TASK + ",'items':[{'key':'a','attachments':[" + blob + "]}]}"))
        .startsWith("blob_not_found");
    run(ANN, "share", "{'session':'" + anns + "','user':'bob','access':'view'}");
    assertThat(outcome(BOB, "createBatch", from)).startsWith("forbidden");
  }

  @Test
  void uploadsAreNeededUntilTheirBatchIsRemoved() {
    Blob shared = rig.blobs.put(null, new byte[] {1}, "text/plain");
    Blob own = rig.blobs.put(null, new byte[] {2}, "text/plain");
    String id =
        create(
            "'task':{'agent':'full','payload':'Go.','attachments':[%s]},'items':[{'key':'a'},{'key':'b','attachments':[%s]}]"
                .formatted(Json.text(shared), Json.text(own)));
    List.of(0, 1).forEach(item -> finish(id, item, TurnStatus.FAILED, 1));
    BatchWiring other = gateways.get(1).batches;

    assertThat(rig.loop.await(other::attachments))
        .containsExactlyInAnyOrder(shared.blob(), own.blob());
    run(ANN, "removeBatch", "{'batch':'" + id + "'}");
    assertThat(rig.loop.await(other::attachments)).isEmpty();
  }

  @Test
  void aWaitEndsWithTheBatchAndTheCsvHoldsNoFormula() {
    String id = create(TASK + ",'items':[{'key':'=SUM(A1), x'}]");
    Future<?> waiting =
        rig.loop.get(() -> gateways.get(1).start(ANN, "batch", "{'batch':'%s','wait':true}", id));
    settle();
    assertThat(waiting.isComplete()).isFalse();
    finish(id, 0, TurnStatus.SUCCEEDED, 10);

    assertThat(((BatchView) rig.loop.await(() -> waiting)).done()).isTrue();
    assertThat(run(ANN, "batchCsv", "{'batch':'" + id + "'}").path("text").asText().split("\r\n"))
        .satisfiesExactly(
            head -> assertThat(head).startsWith("key,repo,agent,model,status,"),
            row ->
                assertThat(row)
                    .startsWith("\"'=SUM(A1), x\",,full,,succeeded,")
                    .contains(",10,0.01,"));
  }

  @Test
  void aBatchIsRemovedOrExpiresOnlyOnceItIsDoneAndLeavesNoRecord() {
    String removed = create(THREE + ",'trial':1");
    String expired = create(TASK);
    assertThat(outcome(ANN, "removeBatch", "{'batch':'" + removed + "'}")).contains("not done");
    rig.clock.advance(Duration.ofDays(91));
    List.of(removed, expired).forEach(id -> finish(id, 0, TurnStatus.SUCCEEDED, 10));
    run(ANN, "removeBatch", "{'batch':'" + removed + "'}");
    assertThat(run(ANN, "batches", "{}").findValuesAsText("id")).containsExactly(expired);

    rig.clock.advance(Duration.ofDays(91));
    Map<String, byte[]> records = new ConcurrentHashMap<>();
    rig.batches.open(
        (all, next) ->
            all.forEach(record -> records.compute(record.key(), (key, old) -> record.value())));
    // Each tick erases the definition or the rest of one batch.
    IntStream.range(0, 3).forEach(tick -> settle());
    assertThat(records.keySet()).isEmpty();
    assertThat(run(ANN, "list", "{}").path("sessions")).hasSize(2);
  }

  private void addGateway() {
    WorkerReport report =
        WorkerReport.of(
            Map.of(),
            4,
            List.of(
                SessionRig.agent("full", AgentFeature.values()),
                SessionRig.agent("bare", AgentFeature.TURNS)));
    Member worker = new Member(Role.WORKER, new Incarnation("w1", 1), Member.Presence.LIVE, report);
    gateways.add(
        new SessionRig(
            rig,
            limits,
            () -> new Fleet(hasWorker ? List.of(worker) : List.of(), 1),
            new SettingsLog(settingsTopic)));
  }

  private String create(String fields) {
    return run(ANN, "createBatch", "{" + fields + "}").path("id").asText();
  }

  private JsonNode run(Caller caller, String op, String json) {
    JsonNode reply = gateways.get(0).run(caller, op, "%s", json);
    settle();
    return reply;
  }

  private String outcome(Caller caller, String op, String json) {
    return gateways.get(0).outcome(caller, op, "%s", json);
  }

  /** On which all gateways must agree. */
  private BatchView view(String id) {
    settle();
    List<BatchView> views =
        gateways.stream()
            .map(
                gateway ->
                    (BatchView)
                        rig.loop.await(
                            () -> gateway.start(ANN, "batch", "{'batch':'%s','limit':10}", id)))
            .toList();
    assertThat(views).containsOnly(views.get(0));
    return views.get(0);
  }

  private List<String> statuses(String id, int first) {
    return view(id).items().stream().limit(first).map(item -> item.status().toString()).toList();
  }

  private Session task(String id, int item) {
    return rig.session(view(id).items().get(item).task());
  }

  private Session begin(Session task) {
    rig.append(rig.event(task.id(), new SessionAssigned("w1", 1)).inEpoch(1));
    return rig.append(
        rig.event(task.id(), new TurnStarted()).inEpoch(1).inTurn(task.queue().get(0).id()));
  }

  private void finish(String id, int item, TurnStatus status, long tokens) {
    Session task = task(id, item);
    if (task.phase() == Session.Phase.OPEN) {
      task = begin(task);
    }
    Failure error = status == TurnStatus.FAILED ? new Failure("api_error", "No.") : null;
    task = fromWorker(task, new TurnCompleted(status, "Done.", error, tokens(tokens)));
    rig.append(
        task.id(), new SessionStopped(Objects.requireNonNullElse(task.stopReason(), "done")));
    settle();
  }

  private Session fromWorker(Session task, Payload fact) {
    return rig.append(
        rig.event(task.id(), fact)
            .inEpoch(task.epoch())
            .inTurn(task.turn() != null ? task.turn().id() : task.queue().get(0).id()));
  }

  private static Usage tokens(long count) {
    return new Usage(null, count, 0, 0, 0, count / 1000.0);
  }

  private void settle() {
    rig.loop.run(() -> gateways.forEach(gateway -> gateway.batches.tick()));
    do {
      rig.settle();
    } while (rig.loop.get(() -> gateways.stream().anyMatch(gateway -> gateway.batches.isBusy())));
  }
}
