package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/**
 * When {@code deploy/launch.sh} prepares class archives, and which ones a start gets. A script
 * plays the JVM here; {@code ArchiveIT} shows that a real JVM accepts the archives.
 */
@DisabledOnOs(OS.WINDOWS)
class LaunchScriptTest {
  private static final String JAVA =
      """
      #!/bin/sh
      lab=${0%/jdk/bin/java}
      case $1 in
      -Xinternalversion) cat "$lab/version" ;;
      -XX:DumpLoadedClassList=*)
        echo rehearsed >>"$lab/calls"
        [ ! -e "$lab/broken" ] || { echo "no loopback"; exit 1; }
        [ ! -e "$lab/gate" ] || { echo >"$lab/begun"; cat "$lab/gate" >/dev/null; }
        echo java/lang/Object >"${1#*=}" ;;
      -Xshare:dump) cp "$lab/version" "${3#*=}" ;;
      -XX:SharedArchiveFile=*) echo "${1##*/} of $(cat "${1#*=}")" >>"$lab/calls" ;;
      *) echo "no archive" >>"$lab/calls" ;;
      esac
      """;

  private static final String SET_UP =
      """
      set -eu
      deploy=$PWD/../../deploy; cd "$0"
      mkdir -p "an install/bin" "an install/libexec" jdk/bin home
      cp "$deploy/drover" "an install/bin"; cp "$deploy/launch.sh" "an install/libexec"
      mv java jdk/bin; chmod +x jdk/bin/java; echo 17 >version
      touch -t 202601010000 "an install/drover.jar"
      unset XDG_CACHE_HOME DROVER_AUTO_PREPARE
      export HOME="$PWD/home" JAVA_HOME="$PWD/jdk" PATH="$PWD/an install/bin:$PATH"
      """;

  @TempDir Path lab;

  @Test
  void theFirstStartPreparesAndEachCommandGetsItsArchive() throws Exception {
    assertThat(calls("drover serve; drover sessions; drover --prepare"))
        .containsExactly("rehearsed", "classes.jsa of 17", "commands.jsa of 17");
  }

  @Test
  void eachJavaHasArchivesOfItsOwn() throws Exception {
    assertThat(calls("for java in 17 25 17; do echo $java >version; drover serve; done"))
        .containsExactly(
            "rehearsed",
            "classes.jsa of 17",
            "rehearsed",
            "classes.jsa of 25",
            "classes.jsa of 17");
  }

  @Test
  void onlyThreeSetsOfArchivesAreKept() throws Exception {
    calls("for java in 17 21 25 26; do echo $java >version; drover --prepare; done");

    assertThat(lab.resolve("an install/class-archives").toFile().list()).hasSize(3);
  }

  @Test
  void anotherReleaseInTheSameDirectoryIsPreparedAgainEvenIfItIsOlder() throws Exception {
    assertThat(calls("drover --prepare; touch -t 202501010000 an*/drover.jar; drover serve"))
        .containsExactly("rehearsed", "rehearsed", "classes.jsa of 17");
  }

  /** A file in the directory's place stops root too, which permissions would not. */
  @Test
  void anInstallThatCannotBeWrittenUsesTheUsersCache() throws Exception {
    assertThat(calls("touch 'an install/class-archives'; drover serve; drover serve"))
        .containsExactly("rehearsed", "classes.jsa of 17", "classes.jsa of 17");
    assertThat(lab.resolve("home/.cache/drover/class-archives")).isNotEmptyDirectory();
  }

  @Test
  void withNowhereToWriteDroverStillStartsButPrepareFails() throws Exception {
    assertThat(
            calls(
                """
                touch 'an install/class-archives' home/.cache
                drover serve
                if drover --prepare 2>error; then exit 1; fi
                """))
        .containsExactly("no archive");
    assertThat(lab.resolve("error")).content().contains("Cannot write to", "an install");
  }

  @Test
  void aStartDoesNotWaitForAnotherThatPrepares() throws Exception {
    assertThat(
            calls(
                """
                mkfifo gate begun
                drover serve & cat begun
                drover sessions
                echo >gate; wait $!
                """))
        .containsExactly("rehearsed", "no archive", "classes.jsa of 17");
  }

  @Test
  void theLockOfADeadProcessIsTakenOver() throws Exception {
    assertThat(
            calls(
                """
                mkdir 'an install/class-archives'
                ln -s "$(sh -c 'echo $$')" 'an install/class-archives/lock'
                drover serve
                """))
        .containsExactly("rehearsed", "classes.jsa of 17");
  }

  @Test
  void aFailureIsReportedOnceAndOnlyPrepareTriesAgain() throws Exception {
    assertThat(
            calls(
                """
                touch broken; drover serve 2>error; drover serve 2>>error
                if drover --prepare; then exit 1; fi
                rm broken; drover --prepare; drover serve
                """))
        .containsExactly(
            "rehearsed", "no archive", "no archive", "rehearsed", "rehearsed", "classes.jsa of 17");
    assertThat(lab.resolve("error")).content().containsOnlyOnce("Preparing failed");
  }

  @Test
  void withoutAutomaticPreparingAStartUsesOnlyWhatIsThere() throws Exception {
    assertThat(
            calls("export DROVER_AUTO_PREPARE=false; drover serve; drover --prepare; drover serve"))
        .containsExactly("no archive", "rehearsed", "classes.jsa of 17");
  }

  /** Runs the commands, and returns what the JVM was asked to do. */
  private String[] calls(String commands) throws IOException, InterruptedException {
    Files.writeString(lab.resolve("java"), JAVA);
    Path output = lab.resolve("output");
    Process shell =
        new ProcessBuilder("sh", "-c", SET_UP + commands, lab.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(shell.waitFor(90, TimeUnit.SECONDS)).isTrue();
      assertThat(shell.exitValue()).as(Files.readString(output, UTF_8)).isZero();
    } finally {
      shell.descendants().forEach(ProcessHandle::destroyForcibly);
      shell.destroyForcibly();
    }
    return Files.readAllLines(lab.resolve("calls")).toArray(String[]::new);
  }
}
