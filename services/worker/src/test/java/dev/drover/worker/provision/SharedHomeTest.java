package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.process.Environment;
import dev.drover.model.CheckpointId;
import dev.drover.model.SessionId;
import dev.drover.model.api.Team;
import dev.drover.model.event.Settings;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.settings.SessionOwner;
import dev.drover.platform.settings.Setting;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredTeam;
import dev.drover.worker.workspace.RestorePoint;
import dev.drover.worker.workspace.WorkspaceRequests;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions from when a project with {@code keepSandbox} had one home for everyone. */
class SharedHomeTest {
  private static final SessionId OLD = new SessionId("s_old");
  private static final SessionId NEW = new SessionId("s_new");
  private static final Settings SETTINGS =
      SessionWorker.settings(
          "{'project':'shop','sandbox':'bubblewrap','workspace':{'kind':'scratch','setup':'echo >$HOME/tool'}}");
  private static final ConversationFiles CONVERSATION =
      new ConversationFiles(List.of(".bot/sessions"), "0123456789abcdef");
  private static final String MINE = ".bot/sessions/0123456789abcdef.jsonl";
  private static final String ANOTHERS = ".bot/sessions/fedcba9876543210.jsonl";
  private static final String GIT_SETTINGS = ".config/git/config";

  @TempDir private Path directory;
  @AutoClose private SessionWorker worker;
  private Path shared;

  /** Leaves a session's files as release 87f7423 did, which knew no owner. */
  @BeforeEach
  void runBeforeTheUpgrade() {
    worker = new SessionWorker(directory, "w");
    worker.bot.store(
        StoredSecret.Name.ofFile("bot", BotWorker.SIGN_IN, null), "{\"access\":\"clusters\"}");
    shared = homeOf(OLD, null);
    prepare(worker, null, ConversationFiles.NONE, null);
    write(shared.resolve(MINE), "first turn");
    write(shared.resolve(ANOTHERS), "not mine");
    save(null, "1-1");
    write(
        worker.workspaces.sandboxOf(OLD).resolve("booking.json"),
        "{\"agent\":\"bot\",\"project\":\"shop\",\"sandbox\":\"bubblewrap\",\"workspace\":%s}"
            .formatted(Json.text(SETTINGS.workspace())));
  }

  @Test
  void suchASessionGoesOnThereAndItsOwnersNewOnesDoNot() {
    assertThat(homeOf(NEW, "ann")).isNotEqualTo(shared);
    assertThat(homeOf(OLD, "ann")).isEqualTo(shared);
    assertThat(prepare(worker, "ann", CONVERSATION, "1-1").forgotten()).isFalse();
    assertThat(shared.resolve(MINE)).hasContent("first turn");
    assertThat(homeOf(new SessionId("s_admins"), "admin")).isEqualTo(shared);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ann", "admin"})
  void aPersonalSignInMovesItOutWithItsOwnConversationAlone(String owner) {
    worker.bot.store(
        StoredSecret.Name.ofFile("bot", BotWorker.SIGN_IN, owner), "{\"access\":\"personal\"}");

    Path home = homeOf(OLD, owner);

    assertThat(prepare(worker, owner, CONVERSATION, "1-1").forgotten()).isFalse();
    assertThat(home).isEqualTo(homeOf(NEW, owner));
    assertThat(filesIn(home)).containsOnly(MINE, BotWorker.SIGN_IN, GIT_SETTINGS, "tool");
    assertThat(home.resolve(MINE)).hasContent("first turn");
    assertThat(home.resolve(BotWorker.SIGN_IN)).content().contains("personal");
    assertThat(filesIn(shared)).containsOnly(ANOTHERS, BotWorker.SIGN_IN, GIT_SETTINGS, "tool");
    assertThat(shared.resolve(BotWorker.SIGN_IN)).content().contains("clusters");
  }

  @Test
  void itNeverGoesBackAsItsConversationMayQuoteAToken() {
    StoredSecret.Name token = storeToken();
    Path home = homeOf(OLD, "ann");
    worker.bot.agents.adopt(
        worker
            .bot
            .log
            .write(List.of(), worker.bot.log.current().keysOfSecrets(token::equals))
            .join());

    assertThat(homeOf(OLD, "ann")).isEqualTo(home).isNotEqualTo(shared);
  }

  @Test
  void aTeamThatForbidsTheClustersCredentialsMovesItOutToo() {
    Team strict =
        Json.read(
            "{\"id\":\"t\",\"members\":[\"ann\"],\"require\":{\"ownCredentials\":true}}"
                .getBytes(UTF_8),
            Team.class);
    worker.bot.agents.adopt(
        worker.bot.log.write(List.of(new StoredTeam(Setting.FORMAT, strict)), List.of()).join());
    worker.bot.store(new StoredSecret.Name("bot", "shop", false, "BOT_KEY", null, false), "shops");

    Path home = homeOf(OLD, "ann");
    prepare(worker, "ann", CONVERSATION, "1-1");

    assertThat(filesIn(home)).containsOnly(MINE, GIT_SETTINGS, "tool");
  }

  @Test
  void aTurnDuringWhichAKeyIsStoredIsStillSaved() {
    write(shared.resolve(MINE), "second turn");
    storeToken();
    save("ann", "1-2");

    try (SessionWorker other = new SessionWorker(directory, "other")) {
      Path home =
          Environment.homeIn(other.sessions.provide(OLD, ownerOf("ann"), SETTINGS).environment());
      assertThat(prepare(other, "ann", CONVERSATION, "1-2").forgotten()).isFalse();
      assertThat(home.resolve(MINE)).hasContent("second turn");
    }
  }

  @Test
  void aNewSessionThatNamesAnothersConversationGetsNothing() {
    Path home = homeOf(NEW, "eve");
    worker.run(
        NEW,
        ownerOf("eve"),
        SETTINGS,
        requests ->
            requests.prepare(
                new RestorePoint(SETTINGS.workspace(), null, List.of()),
                CONVERSATION,
                event -> {}));

    assertThat(home.resolve(MINE)).doesNotExist();
    assertThat(shared.resolve(MINE)).exists();
  }

  @Test
  void noLinkIsFollowedAndAConversationThatStaysBehindIsReported() throws IOException {
    Path elsewhere = Files.move(shared.resolve(".bot/sessions"), directory.resolve("elsewhere"));
    Files.createSymbolicLink(shared.resolve(".bot/sessions"), elsewhere);
    storeToken();

    assertThat(prepare(worker, "ann", CONVERSATION, "1-1").forgotten()).isTrue();
    assertThat(filesIn(elsewhere)).hasSize(2);
  }

  @Test
  void erasingItRemovesItsConversationFromTheHomeThatItHasLeft() {
    storeToken();

    worker.run(
        OLD,
        ownerOf("ann"),
        SETTINGS,
        requests -> {
          requests.erase();
          return null;
        });

    assertThat(filesIn(shared)).contains(ANOTHERS).doesNotContain(MINE);
  }

  private StoredSecret.Name storeToken() {
    StoredSecret.Name name = new StoredSecret.Name("bot", null, false, "GH_TOKEN", "ann", false);
    worker.bot.store(name, "a-token-of-anns");
    return name;
  }

  private Path homeOf(SessionId session, String user) {
    return Environment.homeIn(
        worker.sessions.provide(session, ownerOf(user), SETTINGS).environment());
  }

  private void save(String user, String id) {
    worker.run(
        OLD,
        ownerOf(user),
        SETTINGS,
        requests -> requests.save(CheckpointId.parse(id), CONVERSATION, event -> {}));
  }

  private static WorkspaceRequests.Ready prepare(
      SessionWorker on, String user, ConversationFiles conversation, String checkpoint) {
    RestorePoint point =
        new RestorePoint(
            SETTINGS.workspace(),
            checkpoint == null ? null : CheckpointId.parse(checkpoint),
            List.of());
    return on.run(
        OLD,
        ownerOf(user),
        SETTINGS,
        requests -> requests.prepare(point, conversation, event -> {}));
  }

  private static SessionOwner ownerOf(String user) {
    return SessionOwner.of(user, SETTINGS);
  }

  private static void write(Path file, String text) {
    Disk.writeAtomically(file, text.getBytes(UTF_8), true);
  }

  private static List<String> filesIn(Path home) {
    try (Stream<Path> all = Files.walk(home)) {
      return all.filter(Files::isRegularFile)
          .map(file -> home.relativize(file).toString())
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
