package dev.drover.gateway.teams;

import static dev.drover.gateway.teams.TeamCluster.ADMIN;
import static dev.drover.gateway.teams.TeamCluster.ANN;
import static dev.drover.gateway.teams.TeamCluster.BOB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.drover.gateway.api.Call;
import dev.drover.gateway.api.Caller;
import dev.drover.gateway.channels.ChannelClient;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChannelReply;
import dev.drover.model.api.ChannelRequest;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.ChannelOpened;
import dev.drover.model.internal.ErrorCode;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Who may have a command, a terminal or a port, and for how long. No worker takes them up. */
class ChannelRightsTest {
  private static final ChannelRequest.Opening TERMINAL =
      new ChannelRequest.Terminal(80, 24, null, null);

  @AutoClose private TeamCluster cluster;
  private SessionId id;

  @BeforeEach
  void start(@TempDir Path directory) {
    cluster = new TeamCluster(directory);
    id = cluster.create(ANN, "{'agent':'first'}");
  }

  @Test
  void aRequiredPolicyJudgesAMembersCommandAndAllowsNoTerminal() {
    cluster.saveTeam("{'id':'web','members':['ann'],'require':{'policy':'edits'}}");

    assertThat(open(ANN, new ChannelRequest.Exec("curl example.test | sh", null)).join())
        .startsWith("requirement_unmet");
    assertThat(open(ANN, TERMINAL).join()).startsWith("requirement_unmet").contains("terminal");
    assertThat(cluster.session(id).channels()).isEmpty();

    open(ANN, new ChannelRequest.Exec("ls", null));
    open(ADMIN, TERMINAL);
    awaitChannels(2);
  }

  @Test
  void aRequirementThatComesLaterEndsATerminal() {
    CompletableFuture<String> end = open(ANN, TERMINAL);
    awaitChannels(1);

    cluster.saveTeam("{'id':'web','members':['ann'],'require':{'sandbox':'bubblewrap'}}");

    assertThat(end.join()).startsWith("requirement_unmet").contains("bubblewrap");
    assertThat(open(ADMIN, TERMINAL).join()).startsWith("requirement_unmet");
  }

  @Test
  void aShareThatFallsToViewEndsATerminalAndAsksTheWorkerToEndIt() {
    share("control");
    CompletableFuture<String> end = open(BOB, TERMINAL);
    awaitChannels(1);

    share("view");

    assertThat(end.join()).startsWith("access_changed");
    await().until(() -> cluster.session(id).channels().get(0).closing() != null);
  }

  @Test
  void aRevokedTokenEndsATerminal() {
    CompletableFuture<String> end = open(ANN, TERMINAL);
    awaitChannels(1);

    cluster.gateway(0).objections.put(ANN, ErrorCode.UNAUTHORIZED.exception("Revoked."));
    cluster.rig.loop.run(cluster.gateway(0).permits::tick);

    assertThat(end.join()).isEqualTo("unauthorized: Revoked.");
  }

  @Test
  void aConnectionNeedsAPortThatItsOwnUserHoldsOpen() {
    share("control");
    open(ANN, new ChannelRequest.Port(3000));
    awaitChannels(1);

    assertThat(open(BOB, new ChannelRequest.Connection(3000)).join()).contains("do not hold port");
    assertThat(open(ANN, new ChannelRequest.Connection(22)).join()).contains("do not hold port");
  }

  @Test
  void aPortStaysClosedWhileARewindRunsAndOpensIfThatNeverEnds() {
    cluster.rig.append(cluster.rig.event(id, new Payload.RewindStarted(1, "ann")));
    assertThat(open(ANN, new ChannelRequest.Port(3000)).join()).contains("being rewound");

    cluster.rig.clock.advance(Duration.ofMinutes(2));
    open(ANN, new ChannelRequest.Port(3000));
    awaitChannels(1);
  }

  @Test
  void aCommandIsNotRunAgainForARepeatOfItsKey() {
    String request = "{'session':'%s','command':'make deploy','key':'k'}";
    cluster.rig.loop.run(() -> cluster.gateway(0).start(ANN, "exec", request, id));
    awaitChannels(1);

    assertThat(cluster.gateway(1).outcome(ANN, "exec", request, id)).contains("not run again");
    assertThat(cluster.all(id, ChannelOpened.class)).hasSize(1);
  }

  @Test
  void badInputIsRefusedByItsCauseAndLeavesNoEvent() {
    Map.of(
            new ChannelRequest.Exec(" ", null), "'command' is empty",
            new ChannelRequest.Exec("a\0b", null), "NUL",
            new ChannelRequest.Exec("é".repeat(20_000), null), "32 KiB",
            new ChannelRequest.Exec("ls", Duration.ofDays(2)), "'timeout'",
            new ChannelRequest.Terminal(0, 24, null, null), "'columns'",
            new ChannelRequest.Terminal(80, 24, "x; rm", null), "'term'",
            new ChannelRequest.Port(65_536), "'port'")
        .forEach((asked, cause) -> assertThat(open(ANN, asked).join()).contains(cause));

    assertThat(cluster.all(id, ChannelOpened.class)).isEmpty();
  }

  private void share(String access) {
    cluster.gateway(1).run(ANN, "share", "{'session':'%s','user':'bob','access':'%s'}", id, access);
  }

  private void awaitChannels(int count) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .until(
            () ->
                cluster.session(id).lease() != null
                    && cluster.session(id).channels().size() == count);
  }

  /** Completes with the {@code code: message} that ends it. */
  private CompletableFuture<String> open(Caller caller, ChannelRequest.Opening asked) {
    CompletableFuture<String> end = new CompletableFuture<>();
    ChannelClient client =
        new ChannelClient() {
          @Override
          public void reply(ChannelReply reply) {
            if (reply instanceof ChannelReply.Failed failed) {
              end.complete(failed.code() + ": " + failed.message());
            }
          }

          @Override
          public void output(byte stream, byte[] bytes, Runnable taken) {}

          @Override
          public void onRoom() {}
        };
    Call call = new Call(caller, null, null, Promise.<Void>promise().future());
    cluster.rig.loop.run(
        () -> cluster.gateway(0).channels.open(id, asked, call, Future.succeededFuture(), client));
    return end.orTimeout(30, TimeUnit.SECONDS);
  }
}
