package dev.drover.gateway.imports;

import static dev.drover.gateway.imports.Archives.CONVERSATION;
import static dev.drover.gateway.imports.Archives.turns;
import static dev.drover.gateway.sessions.SessionRig.ANN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.sessions.SessionRig;
import dev.drover.model.SessionId;
import dev.drover.model.api.UserRole;
import dev.drover.model.event.Payload.SessionCreated;
import dev.drover.model.event.Payload.SessionDeleted;
import dev.drover.model.event.Payload.SessionStopped;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import dev.drover.model.session.News;
import dev.drover.model.session.Session;
import dev.drover.platform.checkpoint.Checkpoint;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.disk.LineLimit;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportsTest {
  private static final Caller BOB = new Caller("bob", UserRole.MEMBER, null, null);
  private static final String MEMORY = ".full/talks/" + CONVERSATION + ".jsonl";
  private static final String COMMIT = "a".repeat(40);

  @AutoClose private SessionRig rig;

  @BeforeEach
  void start(@TempDir Path directory) {
    rig = new SessionRig(directory, "{sessionsPerUser: 3}");
  }

  @Test
  void theSessionBeginsWithTheFilesAndWithItsOwnCopyOfTheMemory() throws IOException {
    Session session =
        rig.gateway.session(
            idOf(
                run(
                    ANN,
                    "",
                    Archives.of(
                        turns(1)
                            + ",'subdirectory':'web','files':[{'path':'run','executable':true},{'path':'l','link':'run'}],'memory':['%s']"
                                .formatted(MEMORY),
                        "work/run",
                        "memory/" + MEMORY))));

    assertThat(session.conversation()).hasSameSizeAs(CONVERSATION).isNotEqualTo(CONVERSATION);
    assertThat(session.continuity().briefingDue()).isFalse();
    assertThat(session.news())
        .map(News::text)
        .singleElement()
        .asString()
        .contains("/home/ann/app", "web/");
    assertThat(session.settings().title()).isEqualTo("Ask 1");
    try (Checkpoint saved =
        new Checkpoints(rig.gateway.blobs.store(), session.id())
            .open(session.continuity().checkpoint())) {
      Entry script = saved.entry(Manifest.Area.WORK, "run").orElseThrow();
      assertThat(script.isExecutable()).isTrue();
      assertThat(saved.read(script).readAllBytes()).asString(UTF_8).isEqualTo("work/run");
      assertThat(saved.entry(Manifest.Area.WORK, "l")).contains(Entry.link("l", "run"));
      assertThat(saved.manifest().rename())
          .isEqualTo(new Manifest.Rename(CONVERSATION, session.conversation()));
    }
  }

  @Test
  void itsTurnsAreReadInPagesLikeAnyOthers() {
    SessionId id = idOf(run(ANN, "", Archives.of(turns(45))));

    JsonNode last = rig.run(ANN, "turns", "{'session':'%s','limit':2}", id);
    JsonNode before =
        rig.run(
            ANN,
            "turns",
            "{'session':'%s','limit':100,'before':'%s'}",
            id,
            last.at("/turns/0/id").asText());

    assertThat(last.path("turns"))
        .extracting(turn -> turn.path("text").asText())
        .containsExactly("Answer 44", "Answer 45");
    assertThat(last.at("/turns/1/items").findValuesAsText("text"))
        .containsExactly("heron", "Answer 45");
    assertThat(last.at("/turns/1/startedAt").asText()).startsWith("1970-01-01T00:45");
    assertThat(before.path("turns")).hasSize(43);
    assertThat(before.at("/turns/0/prompt/text").asText()).isEqualTo("Ask 1");
    assertThat(rig.gateway.session(id).continuity().briefingDue()).as("with no memory").isTrue();
  }

  @Test
  void eachUserGetsOneSessionHoweverLateOrOftenTheyAsk() {
    String request = request("", Archives.of(turns(20)));
    List<Object> racing =
        rig.gateway.loop.await(
            () ->
                Future.all(
                        rig.start(ANN, "importSession", request),
                        rig.start(ANN, "importSession", request))
                    .map(all -> all.list()));
    SessionId id = idOf(Json.tree(racing.get(0)));
    rig.gateway.clock.advance(Duration.ofDays(3));

    assertThat(Json.tree(racing).findValuesAsText("created"))
        .containsExactlyInAnyOrder("true", "false");
    assertThat(rig.run(ANN, "turns", "{'session':'%s','limit':100}", id).path("turns")).hasSize(20);
    assertThat(idOf(run(ANN, "", Archives.of(turns(20))))).isEqualTo(id);
    assertThat(rig.run(BOB, "imports", "{'conversation':'%s'}", CONVERSATION).path("imports"))
        .isEmpty();
    assertThat(idOf(run(BOB, "", Archives.of(turns(20))))).isNotEqualTo(id);
  }

  @Test
  void aConversationThatHasGrownGetsAnotherSessionOnlyOnRequestAndOnlyOnce() {
    SessionId first = idOf(run(ANN, "", Archives.of(turns(1))));

    assertThat(idOf(run(ANN, "'again':true,", Archives.of(turns(1))))).isEqualTo(first);
    assertThat(idOf(run(ANN, "", Archives.of(turns(2))))).isEqualTo(first);
    SessionId second = idOf(run(ANN, "'again':true,", Archives.of(turns(2))));

    assertThat(second).isNotEqualTo(first);
    assertThat(idOf(run(ANN, "'again':true,", Archives.of(turns(2))))).isEqualTo(second);
    assertThat(idOf(run(ANN, "", Archives.of(turns(2))))).isEqualTo(second);
    assertThat(rig.gateway.session(first).importedTurns()).isEqualTo(1);
  }

  @Test
  void aDeletedSessionIsImportedAnew() {
    SessionId first = idOf(run(ANN, "", Archives.of(turns(1))));
    rig.gateway.append(first, new SessionStopped("requested"));
    assertThat(idOf(run(ANN, "", Archives.of(turns(1))))).isEqualTo(first);
    rig.gateway.append(first, new SessionDeleted(null, "ann"));

    SessionId second = idOf(run(ANN, "", Archives.of(turns(1))));
    rig.gateway.clock.advance(Duration.ofDays(3));

    assertThat(second).isNotEqualTo(first);
    assertThat(idOf(run(ANN, "", Archives.of(turns(1))))).isEqualTo(second);
  }

  @Test
  void aRepeatLogsTheTurnsThatACrashHasLeftOut() {
    Settings settings = rig.gateway.session(idOf(run(BOB, "", Archives.of(turns(3))))).settings();
    SessionId id = ImportSlots.idsOf("ann", CONVERSATION).get(0);
    rig.gateway.append(id, new SessionCreated(settings, null, "ann"));

    assertThat(
            rig.run(ANN, "imports", "{'conversation':'%s'}", CONVERSATION)
                .at("/imports/0/unfinished")
                .asBoolean())
        .isTrue();
    assertThat(run(ANN, "", Archives.of(turns(3))).path("unfinished").asBoolean()).isFalse();
    assertThat(rig.run(ANN, "turns", "{'session':'%s'}", id).path("turns")).hasSize(3);
  }

  @Test
  void anImportCountsAgainstTheQuotaOfSessions() {
    IntStream.range(0, 3).forEach(n -> rig.create());

    assertThat(outcome("", Archives.of(turns(1)))).startsWith("too_many_sessions");
  }

  @Test
  void whatAnArchiveMustNotHoldIsRefusedByNameAndMakesNoSession() {
    Map<String, String> refusals = new LinkedHashMap<>();
    for (String path : List.of("../x", "/etc/x", "a//b", "a/./b", "a\\u0000")) {
      refusals.put("'files':[{'path':'" + path + "','link':'x'}]", "not a plain, relative path");
    }
    for (String path : List.of(".git/hooks/pre-push", "a/.GIT/config", ".git./config")) {
      refusals.put("'files':[{'path':'" + path + "','link':'x'}]", "in a git directory");
    }
    refusals.put("'deleted':['../x']", "not a plain, relative path");
    refusals.put("'files':[{'path':'l','link':'/etc'},{'path':'l/x'}]", "under a file or a link");
    refusals.put("'files':[{'path':'a'},{'path':'a'}]", "listed twice");
    refusals.put("'files':[{'path':'a'}]", "lacks 'work/a'");
    refusals.put("'files':[null]", "import.json is not valid");
    refusals.put("'memory':['.ssh/" + CONVERSATION + "']", "keeps this conversation");
    refusals.put("'memory':['.other/talks/" + CONVERSATION + ".jsonl']", "keeps this conversation");
    refusals.put(
        "'memory':['.full/talks/notes/" + CONVERSATION + ".md']", "keeps this conversation");
    refusals.put("'memory':['.full/talks/another.jsonl']", "keeps this conversation");
    refusals.put("'memory':['.full/talks/../" + CONVERSATION + "']", "not a plain, relative path");
    refusals.put("'git':{'head':'--orphan'}", "full ids of commits");
    refusals.put("'git':{'branch':'a..b'}", "git.branch");
    refusals.put("'git':{'head':'" + COMMIT + "'}", "lacks 'commits.bundle'");
    refusals.put("'git':{'head':'%1$s','base':'%1$s'}".formatted(COMMIT), "that of scratch none");

    refusals.forEach(
        (members, cause) ->
            assertThat(outcome("", Archives.of(turns(1) + "," + members)))
                .as(members)
                .startsWith("invalid_request")
                .contains(cause));
    assertThat(outcome("", "no zip".getBytes(UTF_8))).contains("not a whole zip file");
    assertThat(outcome("", Archives.of(turns(0)))).contains("1 to 2000 turns");
    assertThat(outcome("", Archives.ofManifest("{'v':2}"))).startsWith("upgrade_required");
    assertThat(outcome("", Archives.of(turns(1).replace("Ask", "x".repeat(200_000)))))
        .startsWith("too_large");
    assertThat(outcome("'workspace':{'kind':'directory','path':'/srv'},", Archives.of(turns(1))))
        .contains("a clone or scratch");
    assertThat(outcome("'prompt':'Go.',", Archives.of(turns(1)))).startsWith("invalid_request");
    rig.isUpgraded = false;
    assertThat(outcome("", Archives.of(turns(1)))).startsWith("upgrade_required");
    assertThat(rig.run(ANN, "list", "{}").path("sessions")).isEmpty();
  }

  @Test
  void aMemoryFileWithAnEndlessLineIsRefusedAndMakesNoSession() throws IOException {
    assertThat(outcome("", Archives.withLine(MEMORY, LineLimit.MAX_BYTES + 1)))
        .startsWith("too_large")
        .contains(MEMORY, "a line of over 64 MiB");
    assertThat(rig.run(ANN, "list", "{}").path("sessions")).isEmpty();
  }

  private JsonNode run(Caller caller, String members, byte[] archive) {
    return rig.run(caller, "importSession", request(members, archive));
  }

  private String outcome(String members, byte[] archive) {
    return rig.outcome(ANN, "importSession", request(members, archive));
  }

  private String request(String members, byte[] archive) {
    return "{'agent':'full',"
        + members
        + Archives.naming(rig.gateway.blobs.put(null, archive, "application/zip"))
        + "}";
  }

  private static SessionId idOf(JsonNode imported) {
    return new SessionId(imported.at("/session/id").asText());
  }
}
