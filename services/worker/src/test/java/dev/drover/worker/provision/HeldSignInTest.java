package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.SignInFormat;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.worker.agents.AgentUse;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HeldSignInTest implements SignInTokens.Source {
  private static final StoredSecret.Name NAME =
      StoredSecret.Name.ofFile("bot", BotWorker.SIGN_IN, null);
  private static final String EXPIRED =
      "{\"access\":\"old-access\",\"refresh\":\"old-refresh\",\"expires\":1}";

  private final List<String> refreshes = new ArrayList<>();
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private Instant now = Instant.now();
  private boolean providerIsDown;
  private boolean logIsDown;
  private Runnable onCatchUp = () -> {};
  private BotWorker worker;
  private SignInTokens tokens;
  private HeldSignIn provisioned;
  private Path root;
  private Path inHome;

  @BeforeEach
  void signIn(@TempDir Path directory) {
    worker = new BotWorker(directory, BotWorker.PROXIED, BotWorker.BOT);
    worker.store(NAME, EXPIRED);
    tokens = new SignInTokens(this, tasks::add, () -> now);
    provisioned = HeldSignIn.among(BotWorker.BOT, worker.bot().credentials()).orElseThrow();
    root = directory.resolve("kept");
    inHome = new PrivateHome(root).path().resolve(BotWorker.SIGN_IN);
  }

  @Override
  public Optional<ConfiguredAgent> agent(AgentUse use, boolean caughtUp) {
    if (caughtUp) {
      onCatchUp.run();
    }
    return worker.agents.configuredAgent(use);
  }

  @Override
  public ObjectNode post(SignInFormat.Refresh refresh) throws IOException {
    refreshes.add(refresh.body().path("refresh").asText());
    if (providerIsDown) {
      throw new IOException("The provider is down.");
    }
    return Json.object()
        .put("access", "access-" + refreshes.size())
        .put("refresh", "refresh-" + refreshes.size())
        .put("expires", now.getEpochSecond() + 3600);
  }

  @Override
  public void store(Credential fresh, ConfiguredAgent agent) {
    if (logIsDown) {
      throw new CompletionException(new IOException("The log is down."));
    }
    worker.homes.passBack(fresh, agent);
  }

  private String tokenAfter(long seconds) {
    now = now.plusSeconds(seconds);
    CompletableFuture<String> token = tokens.tokenOf(worker.bot(), provisioned);
    Optional.ofNullable(tasks.poll()).ifPresent(Runnable::run);
    return token.getNow("none yet");
  }

  private String stored() {
    return new String(worker.bot().credentials().get(0).content(), UTF_8);
  }

  @Test
  void requestsShareOneRefreshAndTheNextUsesWhatWasStored() {
    CompletableFuture<String> first = tokens.tokenOf(worker.bot(), provisioned);

    assertThat(tokenAfter(5)).isEqualTo("access-1");
    assertThat(first).isCompletedWithValue("access-1");
    assertThat(stored()).contains("refresh-1");
    assertThat(tokenAfter(600)).isEqualTo("access-1");
    assertThat(tokenAfter(2900)).isEqualTo("access-2");
    assertThat(refreshes).containsExactly("old-refresh", "refresh-1");
  }

  @Test
  void anotherWorkersRefreshIsUsed() {
    onCatchUp = () -> worker.store(NAME, "{\"access\":\"theirs\",\"expires\":99999999999}");

    assertThat(tokenAfter(0)).isEqualTo("theirs");
    assertThat(refreshes).isEmpty();
  }

  @Test
  void aRefreshThatFailsIsTriedAgainLaterAndNotForEachRequest() {
    providerIsDown = true;
    assertThat(List.of(tokenAfter(0), tokenAfter(5))).containsOnly("old-access");
    assertThat(refreshes).hasSize(1);

    providerIsDown = false;
    assertThat(tokenAfter(30)).isEqualTo("access-2");
  }

  @Test
  void aRefreshThatCannotBeStoredIsKeptUntilItCan() {
    logIsDown = true;
    assertThat(List.of(tokenAfter(0), tokenAfter(5), tokenAfter(60))).containsOnly("access-1");

    logIsDown = false;
    assertThat(tokenAfter(60)).isEqualTo("access-1");
    assertThat(stored()).contains("refresh-1");
    assertThat(refreshes).hasSize(1);
  }

  @Test
  void aSignOutEndsTheUseOfTheToken() {
    assertThat(tokenAfter(0)).isEqualTo("access-1");
    worker.agents.adopt(
        worker.log.write(List.of(), worker.log.current().keysOfSecrets(NAME::equals)).join());

    assertThat(tokenAfter(5)).isEqualTo(provisioned.placeholder());
  }

  @Test
  void nothingInADisguisedHomeIsCollectedOverTheRealSignIn() {
    worker.homes.populate(root, worker.bot(), Map.of(), false, true);
    assertThat(inHome).hasBinaryContent(provisioned.disguised());
    Disk.writeAtomically(inHome, "{\"access\":\"the agent's own\"}".getBytes(UTF_8), true);

    assertThat(worker.homes.collect(root, worker.bot())).isFalse();
    assertThat(stored()).isEqualTo(EXPIRED);
  }

  @Test
  void aDisguisedFileIsNoRefreshEvenIfTheLedgerWasNotWritten() {
    worker.homes.populate(root, worker.bot(), Map.of(), false, false);
    Disk.writeAtomically(inHome, provisioned.disguised(), true);

    assertThat(worker.homes.collect(root, worker.bot())).isFalse();
  }

  @Test
  void aRealFileFromBeforeTheProxyIsCollectedAndLeavesAKeptHome() {
    worker.homes.populate(root, worker.bot(), Map.of(), false, false);
    assertThat(inHome).hasContent(EXPIRED);
    worker.homes.withdrawHeld(root);
    assertThat(inHome).doesNotExist();

    worker.homes.populate(root, worker.bot(), Map.of(), false, false);
    Disk.writeAtomically(inHome, "{\"access\":\"by the CLI\"}".getBytes(UTF_8), true);
    worker.homes.populate(root, worker.bot(), Map.of(), false, true);

    assertThat(stored()).contains("by the CLI");
    assertThat(inHome).hasBinaryContent(provisioned.disguised());
  }
}
