package dev.drover.launcher.imports;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.modules.BuiltIns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What an import takes of real repositories. */
class LocalWorkTest {
  @TempDir Path directory;
  private Path project;
  private final Map<String, String> environment = new HashMap<>();

  @BeforeEach
  void makeProject() throws IOException {
    project = Files.createDirectory(directory.resolve("project")).toRealPath();
    environment.put("PATH", System.getenv("PATH"));
    environment.put("HOME", directory.toString());
  }

  @Test
  void aRepositoryGivesWhatOriginLacksAndNothingPrivate() throws Exception {
    sh(
        """
        git init -qb main; mkdir web; echo 1 | tee web/a gone was.tracked >.npmrc; git add .; git commit -qm Pushed
        git remote add origin https://ann:token@example.test/app.git; git update-ref refs/remotes/origin/main HEAD
        git checkout -qb fix; git commit -q --allow-empty -m Unpushed
        echo 2 | tee web/a .npmrc new .env .mcp.json >build.log; rm gone; ln -s /etc/passwd link
        printf '*.log\\nwas.tracked\\n' >.git/info/exclude; git rm -q --cached was.tracked
        git init -q inner; mkdir state; echo 3 >state/auth.json
        """);

    LocalWork work = read(project.resolve("web"), true);

    assertThat(work.subdirectory()).isEqualTo("web");
    assertThat(work.history().origin().url()).isEqualTo("https://example.test/app.git");
    assertThat(work.history().subjects()).singleElement().asString().endsWith(" Unpushed");
    assertThat(work.changes())
        .extracting(change -> change.kind() + " " + change.path())
        .containsExactly(
            "CHANGED .npmrc",
            "DELETED gone",
            "UNTRACKED link",
            "UNTRACKED new",
            "DELETED was.tracked",
            "CHANGED web/a");
    assertThat(work.leftOut()).containsOnlyKeys(".env", ".mcp.json", "inner", "state/auth.json");
    assertThat(read(project, false).history().commits()).isEqualTo(2);
  }

  @Test
  void aDirectoryInNoRepositoryGivesAllThatItDoesNotIgnore() throws Exception {
    sh("mkdir out; echo out >.gitignore; touch out/big notes");

    LocalWork work = read(project, true);

    assertThat(work.history()).isNull();
    assertThat(work.changes())
        .extracting(LocalWork.Change::path)
        .containsExactly(".gitignore", "notes");
    assertThat(project.resolve(".git")).doesNotExist();
  }

  @Test
  void aMergeInProgressIsRefused() throws Exception {
    sh("git init -q; git commit -q --allow-empty -m One; git rev-parse HEAD >.git/MERGE_HEAD");

    assertThatThrownBy(() -> read(project, true)).hasMessageContaining("Finish or abort it");
  }

  @Test
  void variablesThatNameAnotherRepositoryAreIgnored() throws Exception {
    sh(
        "git init -q; git init -q ../other; touch kept; git add kept; git commit -qm One; touch new");
    environment.put("GIT_DIR", directory.resolve("other/.git").toString());
    environment.put("GIT_INDEX_FILE", directory.resolve("other/index").toString());

    assertThat(read(project, true).changes())
        .extracting(LocalWork.Change::path)
        .containsExactly("new");
  }

  @Test
  void aDirectoryThatHoldsTheHomeIsRefused() {
    assertThatThrownBy(() -> read(directory.toRealPath(), true))
        .hasMessageContaining("holds your home directory");
  }

  private LocalWork read(Path from, boolean useOrigin) throws IOException {
    PrivateFiles rules =
        new PrivateFiles(
            BuiltIns.nativeClis(Map.of("HOME", directory.toString())),
            List.of(project.resolve("state")));
    return LocalWork.in(
        from, environment, useOrigin, rules, Files.createTempDirectory(directory, "import"));
  }

  private void sh(String script) throws IOException, InterruptedException {
    Files.writeString(
        directory.resolve(".gitconfig"), "[user]\nname = Ann\nemail = ann@example.test\n");
    ProcessBuilder builder = new ProcessBuilder("sh", "-ec", script).directory(project.toFile());
    builder.environment().put("HOME", directory.toString());
    Process shell = builder.redirectErrorStream(true).start();
    String printed = new String(shell.getInputStream().readAllBytes(), UTF_8);
    assertThat(shell.waitFor()).as(printed).isZero();
  }
}
