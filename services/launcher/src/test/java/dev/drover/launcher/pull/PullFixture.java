package dev.drover.launcher.pull;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.drover.launcher.git.GitWorker;
import dev.drover.model.DroverException;
import dev.drover.model.api.PullOptions;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Workspace;
import dev.drover.modules.BuiltIns;
import dev.drover.platform.disk.Disk;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A user's checkout of an origin, and a real worker with one session, but no broker. */
abstract class PullFixture {
  @TempDir Path directory;
  @AutoClose GitWorker worker;
  GitWorker.Session session;
  Path mine;

  /** Where the command runs, under the worker's {@code code}. */
  String cwd = "mine";

  /** What the command's PATH has before the worker's. */
  String pathPrefix = "";

  Path worktree;
  String branch;
  boolean approves;
  int questions;

  /** Stands between the worker and the command. */
  UnaryOperator<SessionWork> tamper = UnaryOperator.identity();

  final List<String> told = new ArrayList<>();
  SessionWork lastWork;

  @BeforeEach
  void makeRepositories() {
    worker = new GitWorker(Links.followed(directory), Map.of());
    mine = worker.code.resolve("mine");
    user(
        """
        git init -qb main; mkdir dir; echo a >a; echo b >b; echo c >dir/c; echo '*.log' >.gitignore
        git config maintenance.auto false
        git add .; git commit -qm first; git clone -q --bare . ../origin.git""");
  }

  void start() {
    start(GitWorker.Mode.HOST, Workspace.cloneOf(worker.code.resolve("origin.git").toString()));
  }

  void start(GitWorker.Mode mode, Workspace workspace) {
    session = worker.start(mode, workspace);
  }

  String user(String script) {
    return worker.user(cwd, script);
  }

  String agent(String script) {
    return session.sh(script);
  }

  UserMachine machine() {
    Map<String, String> environment = new HashMap<>(worker.environment);
    environment.put("PATH", pathPrefix + environment.get("PATH"));
    return new UserMachine(
        Disk.privateDirectory(worker.code.resolve(cwd)),
        environment,
        worker.home.resolve(".drover"));
  }

  /** Returns what the command has said. */
  String pull() {
    run(false);
    return String.join("\n", told);
  }

  Optional<PullRun.Resumption> run(boolean resumes) {
    told.clear();
    BooleanSupplier asks =
        () -> {
          questions++;
          return approves;
        };
    return new PullRun(machine(), BuiltIns.nativeClis(worker.environment), told::add, asks)
        .run(request(resumes), source());
  }

  Pull prepare() {
    return Pull.prepare(machine(), request(false), source());
  }

  private Pull.Request request(boolean resumes) {
    return new Pull.Request(session.id, null, worktree, branch, resumes);
  }

  /** The pull must fail, and leave every file, ref and object of the user's as it was. */
  String refusal() {
    return refusal(false);
  }

  String refusal(boolean resumes) {
    String script =
        "find . ../../home -type f -exec cksum {} + -o -type l -printf '%p %l\\n' | sort";
    String before = user(script);
    DroverException refused = catchThrowableOfType(DroverException.class, () -> run(resumes));
    assertThat(refused).as("%s", told).isNotNull();
    assertThat(user(script)).isEqualTo(before);
    return refused.getMessage();
  }

  void assertSameAsSession(String checkout) {
    String script =
        """
        git rev-parse -q --verify HEAD || true; git status --porcelain -uall | cut -c4- | sort
        find . -name .git -prune -o -name '*.log' -o -type f -perm -100 -printf '%p runs\\n' -exec cksum {} + -o -type f -exec cksum {} + -o -type l -printf '%p %l\\n' | sort""";
    assertThat(worker.user(checkout, script)).isEqualTo(agent(script));
  }

  Blob zipOf(Map<String, String> entries) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, String> entry : entries.entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue().getBytes(UTF_8));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return worker.blobs.put(session.id, bytes.toByteArray(), "application/zip");
  }

  private WorkSource source() {
    return new WorkSource() {
      @Override
      public SessionWork ask(PullOptions options) {
        lastWork = tamper.apply(session.pull(options.have()));
        return lastWork;
      }

      @Override
      public void download(Blob blob, Path file) {
        Disk.writeAtomically(file, worker.blobs.read(blob), false);
      }
    };
  }
}
