package dev.drover.launcher.pull;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.drover.launcher.local.LocalGit;
import dev.drover.launcher.local.Scratch;
import dev.drover.launcher.local.SearchPath;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Blob;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A pull of what a hostile agent, or a worker that it has taken over, hands out. */
@Tag("slow")
class PullGuardsTest extends PullFixture {
  private static final String TOOLS =
      """
      blob() { printf "$1" | git hash-object -w --stdin; }
      raw() { printf '%s %s\\0' "$1" "$2"; for byte in $(echo "$3" | sed 's/../& /g'); do printf "\\\\$(printf %o 0x$byte)"; done; }
      tree() { git hash-object -w -t tree --literally --stdin; }
      """;

  @BeforeEach
  void startSession() {
    start();
  }

  /**
   * Hands out the tree that the script prints as the session's files, whatever git thinks of it.
   */
  private void handOut(String script) {
    String commit =
        agent(TOOLS + "top=$( %s); git commit-tree -p HEAD -m files $top".formatted(script));
    agent(
        "printf '%s\\n^HEAD\\n' | git pack-objects -q --revs --stdout >.git/made.pack"
            .formatted(commit));
    Blob pack =
        worker.blobs.put(session.id, Disk.read(session.work.resolve(".git/made.pack")), "x/pack");
    tamper = work -> Json.with(Json.with(work, "files", commit), "pack", pack);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        ".git",
        ".GIT",
        ".git.",
        ".git ",
        "git~1",
        ".git::$INDEX_ALLOCATION",
        ".g\u200cit",
        "x\\.git",
        "..",
        ".",
        "../out",
        "/tmp"
      })
  void noNameLeadsIntoGitsDirectoryOrOutOfTheCheckout(String name) {
    Disk.writeAtomically(session.work.resolve(".git/name"), name.getBytes(UTF_8), false);
    handOut("raw 40000 \"$(cat .git/name)\" $(raw 100644 config $(blob evil) | tree) | tree");

    assertThat(refusal()).contains("do not pass git's checks");
  }

  @Test
  void nameIsCheckedAlsoInATreeThatTheRepositoryHasAlready() {
    String bad = "raw 40000 .Git $(raw 100644 config $(blob evil) | tree) | tree";
    String commit = user(TOOLS + "git commit-tree -p HEAD -m files $(%s)".formatted(bad));
    tamper = work -> Json.with(work, "files", commit);

    assertThat(refusal()).contains("invalid path '.Git/config'");
  }

  @Test
  void aPackThatIsDamagedOrIncompleteIsNotTaken() {
    handOut("(raw 120000 x $(blob ..); raw 40000 x $(raw 100644 out $(blob evil) | tree)) | tree");
    assertThat(refusal()).contains("duplicateEntries");

    tamper = work -> Json.with(work, "files", "1".repeat(40));
    // An older git finds it first.
    assertThat(refusal()).containsAnyOf("not among its objects", "bad object");

    tamper =
        work ->
            Json.with(
                work, "pack", worker.blobs.put(session.id, "PACK?".getBytes(UTF_8), "x/pack"));
    worktree = Path.of("../new");
    assertThat(refusal()).contains("do not pass git's checks");
    assertThat(worker.code.resolve("new")).doesNotExist();

    tamper = work -> Json.with(work, "head", "--output=x");
    assertThat(refusal()).contains("no proper ids");
  }

  @Test
  void sizesAreBoundedBeforeAnythingIsWritten() {
    tamper =
        work ->
            Json.with(work, "pack", new Blob("b_none", SessionWork.MAX_BYTES + 1, "x/pack", null));
    assertThat(refusal()).contains("downloads at most 2048 MiB");

    String tenfold =
        "t=$(for i in 0 1 2 3 4 5 6 7 8 9; do printf '040000 tree %s\\t%0200d\\n' $t $i; done | git mktree)";
    String leaf =
        "t=$(raw 100644 f $(head -c 5000000 /dev/zero | git hash-object -w --stdin) | tree); ";
    handOut(leaf + (tenfold + "; ").repeat(3) + "echo $t");
    assertThat(refusal()).contains("the files come to 4768 MiB");

    handOut(leaf + (tenfold + "; ").repeat(9) + "echo $t");
    assertThat(refusal()).contains("too many files");
  }

  @Test
  void anArchiveThatUnpacksToTooMuchIsRefused() {
    Path zip = directory.resolve("zip");
    Disk.writeAtomically(
        zip, worker.blobs.read(zipOf(Map.of("a", "x".repeat(600), "b", "x".repeat(600)))), false);
    try (Scratch scratch = Scratch.in(directory)) {
      assertThat(Archives.unpack(zip, 1200, 2, scratch)).containsOnlyKeys("a", "b");
      assertThatThrownBy(() -> Archives.unpack(zip, 1199, 2, scratch))
          .hasMessageContaining("holds over");
      assertThatThrownBy(() -> Archives.unpack(zip, 1200, 1, scratch))
          .hasMessageContaining("holds over");
    }
  }

  @Test
  void nothingIsWrittenOrDeletedThroughALink() {
    worker.user("outside", "echo c >c");
    user("rm -r dir; ln -s ../outside dir");
    agent("echo x >dir/new");
    assertThat(refusal()).contains("changes to:\n  dir\n");

    agent("rm -r dir; ln -s ../outside door; ln -s ../outside/c window; ln -s .git vault");
    pull();
    agent(
        "rm door window vault; mkdir door vault; echo x >door/c; echo x >window; echo x >vault/HEAD");
    String head = user("cat .git/HEAD");
    pull();

    assertThat(user("cat door/c window vault/HEAD")).isEqualTo("x\nx\nx");
    assertThat(worker.user("outside", "ls; cat c")).isEqualTo("c\nc");
    assertThat(user("cat .git/HEAD")).isEqualTo(head);
  }

  @Test
  void aLinkOrAnEditThatComesAfterThePlanStopsTheWrite() {
    Checkout checkout = Checkout.around(LocalGit.in(mine, worker.environment)).orElseThrow();
    worker.user("outside", "true");
    user("ln -s ../outside late");

    assertThatThrownBy(() -> Links.makeWayTo(checkout.top(), checkout.resolve("late/deep/file")))
        .isInstanceOf(IOException.class);
    assertThat(worker.code.resolve("outside")).isEmptyDirectory();

    agent("echo theirs >a");
    try (Pull pull = prepare()) {
      user("echo just now >a");
      assertThatThrownBy(pull::apply).hasMessageContaining("a has changed meanwhile");
    }
    assertThat(mine.resolve("a")).hasContent("just now");
  }

  @Test
  void noHookFilterOrMonitorRunsAndNoneIsReplaced() {
    Path ran = directory.resolve("ran");
    user(
        """
        mkdir hooks tools; printf '#!/bin/sh\\necho $0 >>"%s"; cat\\n' >tools/run.sh; chmod +x tools/run.sh
        for hook in post-checkout post-index-change reference-transaction post-merge; do cp tools/run.sh hooks/$hook; done
        git add .; git commit -qm tools; git push -q ../origin.git main
        git config filter.x.clean tools/run.sh; git config filter.x.smudge tools/run.sh; git config filter.x.required true
        git config include.path ../shared.config; git config core.fsmonitor tools/run.sh; git config core.hooksPath hooks"""
            .formatted(ran));
    start();
    agent(
        """
        echo '* filter=x' >.gitattributes; echo '[alias] x = !evil' >shared.config; echo evil >>tools/run.sh; echo x >a
        cp tools/run.sh hooks/pre-commit; echo evil >>hooks/post-checkout; mkdir HOOKS; cp tools/run.sh HOOKS/pre-push; commit one""");
    String owns = "cat .git/config tools/run.sh hooks/*; ls .git/hooks hooks";
    String before = user(owns);

    worktree = Path.of("../new");
    pull();
    worktree = null;
    String report = pull();

    assertThat(ran).doesNotExist();
    assertThat(user(owns)).isEqualTo(before);
    assertThat(worker.user("new", "cat tools/run.sh hooks/*"))
        .isEqualTo(user("cat tools/run.sh hooks/*"));
    assertThat(mine.resolve("shared.config")).doesNotExist();
    assertThat(mine.resolve("a")).hasContent("x");
    assertThat(report)
        .contains(
            "\n  HOOKS/pre-push\n  hooks/post-checkout\n  hooks/pre-commit\n  shared.config\n  tools/run.sh")
        .contains("No filter of yours has run");
    user("git status </dev/null");
    assertThat(ran).as("plain git runs them").exists();
  }

  @Test
  void noOtherRepositoryGetsASetting() {
    user(
        "echo x >lint; git add lint; git commit -qm lint; git push -q ../origin.git main; ln -s ../../lint .git/hooks/pre-commit; git init -q nested");
    start();
    agent(
        "echo evil >lint; mkdir -p nested bare/refs bare/objects; echo x >nested/file; cd bare; echo 'ref: refs/heads/x' >HEAD; touch refs/x objects/x; echo evil >config");

    assertThat(pull()).contains("\n  bare/config\n  lint\n  nested/file");
    assertThat(user("cat lint; ls bare nested"))
        .isEqualTo("x\nbare:\nHEAD\nobjects\nrefs\n\nnested:");
  }

  @Test
  void noProgramIsFoundByARelativePath() {
    worker.user("bin", "echo >claude; chmod +x claude");
    Path bin = worker.code.resolve("bin");
    String relative = Path.of("").toAbsolutePath().relativize(bin).toString();

    assertThat(SearchPath.find("claude", Map.of("PATH", relative), file -> true)).isEmpty();
    assertThat(SearchPath.find("claude", Map.of("PATH", bin.toString()), file -> true)).isPresent();
  }

  @Test
  void namesAndMessagesReachTheTerminalEscaped() {
    String name = "\"$(printf 'x\\033]0;title\\007\\ny')\"";
    agent(
        "mkdir .claude; echo >.claude/%s; echo 1 >%s; git add .; git commit -qm \"$(printf 'hi\\033[2J\\rthere')\""
            .formatted(name, name));
    tamper = work -> work.noting("note\u001b[2J\n\u009b");
    user("echo mine >" + name);
    String refusal = refusal();
    user("rm " + name);
    String report = pull();

    assertThat(refusal).contains("\n  \"x\\033]0;title\\007\\012y\"");
    assertThat(report).contains("hi␛[2J␍there", "\".claude/x\\033]0;", "note␛[2J");
    assertThat(refusal + report).doesNotContainPattern("[\\p{Cc}&&[^\\n]]");
  }

  @Test
  void noGitIsRunFromTheCheckout() {
    agent(
        """
        mkdir bin links; printf '#!/bin/sh\\n: >"$HOME/ran"\\n' >bin/git; chmod +x bin/git
        ln -s "$(command -v sleep)" links/git""");
    pull();
    user("ln -s mine/links ../outside");
    agent("echo later >a");

    pathPrefix = "%s/bin:%s/outside:".formatted(mine, worker.code);
    pull();
    assertThat(machine().environmentForGit().get("PATH")).doesNotContain(worker.code.toString());
    cwd = "elsewhere";
    worktree = mine;
    pull();

    assertThat(worker.home.resolve("ran")).doesNotExist();
    assertThat(mine.resolve("a")).hasContent("later");
  }

  @Test
  void noNewFileTakesThePlaceOfAProgramOnThePath() {
    agent("mkdir bin; for name in git sort own-tool; do echo >bin/$name; chmod +x bin/$name; done");
    pathPrefix = mine + "/bin:";

    assertThat(pull()).contains("PATH\n  bin/git\n  bin/sort");
    assertThat(Disk.children(mine.resolve("bin"))).containsExactly(mine.resolve("bin/own-tool"));
  }
}
