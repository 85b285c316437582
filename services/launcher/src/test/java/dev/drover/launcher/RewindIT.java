package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Program;
import dev.drover.launcher.rig.Server;
import dev.drover.launcher.rig.Watched;
import dev.drover.model.PromptId;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.FileView;
import dev.drover.model.api.NewFork;
import dev.drover.model.api.NewRewind;
import dev.drover.model.api.NewSession;
import dev.drover.model.api.RewindPreview;
import dev.drover.model.api.SessionState;
import dev.drover.model.api.TurnQuery;
import dev.drover.model.api.UserRole;
import dev.drover.model.conversation.Turn;
import dev.drover.model.event.Payload.RewindStarted;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.Workspace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Rewinds through the API and the command line, with an agent that runs a prompt's last line as a
 * script.
 */
@Tag("slow")
class RewindIT {
  @AutoClose private static Machine machine;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .configure("agents: {shell: {protocol: oneshot, command: [sh, -c, 'tail -n 1 | sh']}}");
    server = machine.serve();
    machine.set("DROVER_URL", server.url.toString()).set("DROVER_TOKEN", server.token);
  }

  private static List<PromptId> run(Watched session, String... scripts) {
    List<PromptId> turns = Stream.of(scripts).map(session::prompt).toList();
    session.endOf(turns.get(turns.size() - 1));
    return turns;
  }

  private static List<Boolean> takenBack(Watched session) {
    return server.client.turns(session.id, TurnQuery.LATEST).turns().stream()
        .map(Turn::takenBack)
        .toList();
  }

  private static Server.Reply ask(Server as, Watched session, String json, String... headers) {
    return as.post(session.path("/rewind"), json.replace('\'', '"'), headers);
  }

  @Test
  void theCommandShowsWhatChangesAsksAndUndoes() {
    Watched session = server.start("shell");
    run(session, "echo one >file", "echo two >>file; touch extra");
    server.client.exec(session.id, "echo by hand >>file", Duration.ofMinutes(1));
    String id = session.id.value();

    Program unconfirmed = machine.drover("rewind", id, "1");
    assertThat(unconfirmed.finish().exitCode()).isEqualTo(1);
    assertThat(unconfirmed.err())
        .containsSubsequence(
            "taken back", "echo two", "deleted", "extra", "modified", "+0 -2", "--yes");
    assertThat(session.all(RewindStarted.class)).isEmpty();

    assertThat(machine.drover("rewind", id, "1", "--yes").succeeds())
        .isEqualTo("echo two >>file; touch extra\n");
    assertThat(session.file("file")).isEqualTo("one\n");
    assertThat(machine.drover("rewind", id).succeeds())
        .containsPattern("2 .* taken back +echo two");
    assertThat(new String(server.client.export(session.id, "markdown"), UTF_8))
        .containsSubsequence("echo one", "taken back", "echo two", "Rewind 1: ");

    machine.drover("rewind", id, "--undo", "--yes").succeeds();
    assertThat(session.file("file")).isEqualTo("one\ntwo\nby hand\n");
    assertThat(takenBack(session)).containsExactly(false, false);
  }

  @Test
  void aTurnThatWasTakenBackCanBeReturnedToForkedAndDiffed() {
    Watched session = server.start("shell");
    List<PromptId> old = run(session, "echo one >file", "echo two >>file");
    String toFirst = "{'turn':'" + old.get(0) + "'}";
    Server.Reply done = ask(server, session, toFirst, "Idempotency-Key", "once");
    assertThat(done.status()).as("%s", done).isEqualTo(202);
    Watched fork = server.fork(session, new NewFork(null, null, null, null));
    PromptId other = run(session, "echo other >>file").get(0);

    assertThat(ask(server, session, toFirst, "Idempotency-Key", "once").json())
        .isEqualTo(done.json());
    assertThat(session.file("file")).isEqualTo("one\nother\n");
    assertThat(new String(server.client.diff(session.id, DiffScope.ALL.withTurn(other)), UTF_8))
        .endsWith(" one\n+other\n");
    assertThat(server.fork(session, NewFork.at(old.get(1))).file("file")).isEqualTo("one\ntwo\n");

    RewindPreview preview = server.client.previewRewind(session.id, NewRewind.to(old.get(1)));
    assertThat(preview.takenBack()).map(RewindPreview.AffectedTurn::id).containsExactly(other);
    assertThat(preview.broughtBack())
        .map(RewindPreview.AffectedTurn::id)
        .containsExactly(old.get(1));
    server.client.rewind(session.id, NewRewind.to(old.get(1)));
    assertThat(session.file("file")).isEqualTo("one\ntwo\n");
    assertThat(takenBack(session)).containsExactly(false, false, true);

    assertThat(fork.view().forkedFrom().turn()).isEqualTo(old.get(0));
    run(fork, "echo forked >>file");
    server.client.rewind(fork.id, NewRewind.to(old.get(0)));
    assertThat(fork.file("file")).isEqualTo("one\n");
    assertThat(takenBack(fork)).containsExactly(true);
  }

  @Test
  void aRunningCommandIsEndedAndItsWorkAndAnEditComeBackWithTheUndo() {
    Watched session = server.start("shell");
    PromptId first = run(session, "echo one >file").get(0);
    session.park();
    server.post(session.path("/files"), "{\"path\":\"edited\",\"text\":\"edit\"}");
    Program command =
        machine.drover("exec", session.id.value(), "--", "echo busy >>file; echo began; sleep 600");
    command.awaitPrinted("began");

    assertThat(server.client.previewRewind(session.id, NewRewind.to(first)).warnings())
        .anyMatch(warning -> warning.contains("are closed"));
    server.client.rewind(session.id, NewRewind.to(first).withWhat(RewindScope.FILES));
    assertThat(command.finish().err()).contains("Someone is rewinding the session.");
    assertThat(server.client.file(session.id, "").entries())
        .map(FileView::path)
        .containsExactly("file");

    server.client.rewind(session.id, NewRewind.undoing(1));
    assertThat(session.file("file") + session.file("edited")).isEqualTo("one\nbusy\nedit");
    assertThat(session.view().state()).isEqualTo(SessionState.PARKED);
  }

  @Test
  void aRefusalSaysWhyAndChangesNothing() {
    Watched session =
        server.start(
            NewSession.of("shell").withWorkspace(Workspace.directory(machine.work.toString())));
    List<PromptId> turns = run(session, "echo one >mine", "echo two >>mine");
    String toFirst = "{'turn':'" + turns.get(0) + "'%s}";
    String inWords = toFirst.formatted(",'what':'conversation'");

    assertThat(ask(server, session, toFirst.formatted("")).text("detail"))
        .contains("your own directory", "conversation");
    assertThat(ask(server, session, "{}").status()).isEqualTo(400);
    assertThat(ask(server, session, toFirst.formatted(",'what':'all'")).status()).isEqualTo(400);
    assertThat(ask(server, session, "{'turn':'p_none'}").problem()).contains("turn_not_found");
    assertThat(ask(server, session, "{'undo':true}").text("detail")).contains("no rewind to undo");
    assertThat(ask(server.as("bob", UserRole.MEMBER), session, inWords).status()).isEqualTo(404);
    PromptId slow = session.prompt("sleep 600");
    session.until(view -> view.turn() != null);
    assertThat(ask(server, session, inWords).text("detail")).contains("A turn is running");
    assertThat(session.all(RewindStarted.class)).isEmpty();

    server.client.interrupt(session.id, slow);
    session.endOf(slow);
    assertThat(ask(server, session, inWords).status()).isEqualTo(202);
    assertThat(takenBack(session)).containsExactly(false, true, true);
    assertThat(machine.work.resolve("mine")).hasContent("one\ntwo\n");
  }
}
