package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.Eventually;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.Tmux;
import dev.drover.launcher.rig.TwoGateways;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** The chat in a real terminal. The first command starts the server, which the others share. */
@Tag("tools")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class TerminalIT {
  private static final String DROVER = "'" + Machine.DROVER + "' ";
  private static final String WORKING = "Working… Esc interrupts.";

  @AutoClose private static Machine machine;
  @AutoClose private Tmux tmux;
  private Path work;
  private Path cues;
  private int cueNumber = 100;

  @BeforeAll
  static void configure(@TempDir Path directory) {
    machine =
        new Machine(directory)
            .set("SHELL", "/bin/sh")
            .configure(
                "agents: {puppet: {type: claude, command: [node, '%s'], env: {ANTHROPIC_API_KEY: dummy-key}}}"
                    .formatted(TwoGateways.RESOURCES.resolve("puppet-claude.mjs")));
  }

  @BeforeEach
  void prepare(@TempDir Path directory) throws IOException {
    tmux = new Tmux(machine, directory.resolve("tmux"));
    work = Files.createDirectory(directory.resolve("work"));
    cues = Files.createDirectory(directory.resolve("cues"));
  }

  /** Has the puppet do something, once it has a turn. */
  private void cue(String action, String text) {
    Machine.write(cues.resolve(++cueNumber + "." + action), text);
  }

  private void chatInATurn(String then) {
    tmux.open(work, DROVER + "run puppet" + then);
    tmux.expect("Ctrl-D leaves.\n>$");
    tmux.type("go", "Enter");
    tmux.expect(WORKING + "\n>$");
  }

  private String sessionId() {
    return tmux.screen().replaceFirst("(?s).*?Session (s_\\w+).*", "$1");
  }

  @Test
  @Order(1)
  void approvalsAreAskedInPlaceAndCtrlCInterruptsTheTurnButNotTheServer() {
    tmux.open(work, DROVER + "run demo");
    tmux.type("typed ahead");
    tmux.expect("Ctrl-D leaves.\n> typed ahead$");
    tmux.type("Enter");
    tmux.expect("Allow Edit drover-demo.md\n(  .*\n)+.*a reason to refuse:$");
    assertThat(tmux.colours()).contains("\033[32m  +- typed ahead");
    tmux.type("y", "Enter");
    tmux.expect("That was the demo.\n>$");

    // Several times, as a Ctrl-C that is reported twice leaves the chat, and only in a race.
    for (int round = 0; round < 6; round++) {
      tmux.type("again", "Enter");
      tmux.expect("a reason to refuse:$");
      tmux.type("C-c");
      tmux.expect("The turn was interrupted.\n>$");
    }
    tmux.type("not this");
    tmux.expect("> not this$");
    tmux.type("C-c");
    tmux.expect("The turn was interrupted.\n>$");
    tmux.type("C-d");
    tmux.expect("To go on: drover attach s_\\w+\nexit 0$");
    assertThat(work.resolve("drover-demo.md")).hasContent("- typed ahead");
    assertThat(machine.drover("sessions").succeeds()).contains("idle");
  }

  @Test
  void aRewindAsksFirstAndPutsThePromptBackOnTheInputLine() {
    tmux.open(work, DROVER + "run demo --approvals allow");
    tmux.expect("Ctrl-D leaves.\n>$");
    for (String prompt : List.of("first words", "second words")) {
      tmux.type(prompt, "Enter");
      tmux.expect("(?s)> " + prompt + "\n.*That was the demo.\n>$");
    }
    tmux.type("/rewind", "Enter");
    tmux.expect("(?s)1 +first words\n *2 +second words\n.*>$");
    tmux.type("/rewind 1 conversation", "Enter");
    tmux.expect("(?s)second words\n.*Rewind\\? .*>$");
    tmux.type("y", "Enter");
    tmux.expect("(?s)Rewind 1: .*\n> second words$");
  }

  @Test
  void typingStaysBelowTheOutputThroughAResizeAndOnlyEscInterrupts() {
    chatInATurn("");
    cue("say", "# Plan\n\nI will **change** the `Main` class, and then a number of oth");
    tmux.expect("Plan\n\nI will change the Main class, and then a number of oth\n" + WORKING);
    tmux.type("half typd", "Left", "e", "M-x", "F5", "Down");
    cue("say", "ers. \033]0;title\007");
    String turn =
        "\n> go\nPlan\n\nI will change the Main class, and then%sa number of others. ␛]0;title␇\n";
    tmux.expect(turn.formatted(" ") + WORKING + "\n> half typed$");
    assertThat(tmux.colours()).contains("\033[1mchange", "\033[36mMain");

    tmux.run("resize-window", "-x", "40");
    tmux.expect(turn.formatted("\n") + WORKING + "\n> half typed$");
    tmux.run("resize-window", "-x", "80");
    tmux.expect(turn.formatted(" ") + WORKING + "\n> half typed$");

    tmux.type("Escape");
    tmux.expect(turn.formatted(" ") + "✗ The turn was interrupted.\n> half typed$");

    tmux.type("End", "\\", "Enter", "two", "M-Enter");
    tmux.run("set-buffer", "three\nfour");
    tmux.run("paste-buffer", "-p");
    tmux.type("Enter");
    String lines = "> half typed\n  two\n  three\n  four";
    tmux.expect(lines + "\n" + WORKING + "\n>$");
    tmux.type("Up");
    tmux.expect(WORKING + "\n" + lines + "$");
  }

  @Test
  void anApprovalIsNotAnsweredByWhoIsTypingAndTheirTextComesBack() {
    chatInATurn("");
    tmux.type("and sa");
    tmux.expect("> and sa$");
    cue("ask", "new\n");
    tmux.expect("  \\+new\n(  .*\n)*  y, n, .*or /deny REASON:$");
    tmux.type("y why", "Enter");
    tmux.expect("needs an answer first.*\n  y, n, .*REASON:$");
    tmux.type("y", "Enter");
    tmux.expect("allowed by admin\n" + WORKING + "\n> and say why$");

    // Keys that keep coming keep going to the prompt, whatever they would mean as a reply.
    tmux.type("C-u", "y");
    cue("ask", "newer\n");
    Eventually.patiently()
        .until(
            () -> {
              tmux.type("End");
              return tmux.screen().contains("A request waits until you stop typing.");
            });
    tmux.type("Enter");
    tmux.expect("> \\(queued\\) y\n(.*\n)*  \\+newer\n(  .*\n)*.*a reason to refuse:$");
  }

  @Test
  void commandsRunAndCompleteAndAnUnknownOneIsKept() {
    Machine.write(work.resolve("src/Main.java"), "old\n");
    tmux.open(
        work,
        "git init -q; git add .; git -c user.name=T -c user.email=t@example.com commit -qm one; "
            + (DROVER + "run puppet; " + DROVER + "diff $(cat ../id)"));
    tmux.expect("Ctrl-D leaves.\n>$");
    Machine.write(work.resolveSibling("id"), sessionId());
    tmux.type("/etc/hosts is not @s", "Tab");
    tmux.expect("> /etc/hosts is not @src/$");
    tmux.type("Enter");
    cue("end", "True.");
    tmux.expect("\n> /etc/hosts is not @src/\nTrue.\n.*\n>$");

    tmux.type("/help", "Enter");
    tmux.expect("(?s)/diff \\[PATH].*Commands of puppet\n  /review\n.*Esc +Interrupt.*\n>$");
    tmux.type("/reveiw it", "Enter");
    tmux.expect("There is no command /reveiw. Did you mean /review\\?.*\n.*\n> /reveiw it$");
    tmux.type("C-u", "/rev", "Tab", "@src/M", "Tab");
    tmux.expect("> /review @src/Main.java$");
    tmux.type("Enter");
    cue("end", "Reviewed.");
    tmux.expect("\n> /review @src/Main.java\nReviewed.\n.*\n>$");

    tmux.type("/model", "Enter");
    tmux.expect("(?s)The model of puppet is its default \\(last used: small\\).*  sonnet\n");
    tmux.type("/model son", "Tab", "Enter");
    tmux.expect("Changed by admin: agent puppet, model sonnet");

    Machine.write(work.resolve("src/Main.java"), "new\n");
    tmux.type("/diff", "Enter");
    tmux.expect("@@ -1 \\+1 @@\n-old\n\\+new\n>$");
    tmux.type("/exit", "Enter");
    tmux.expect("\\+new\nexit 0$");
    assertThat(tmux.colours()).containsSubsequence("\033[31m-old", "To go on", "\033[31m-old");
  }

  @Test
  void cancelledSteeredAndCutReadTheSameLiveAndAgain() {
    chatInATurn("; echo AGAIN; NO_COLOR=1 " + DROVER + "attach $(cat ../id)");
    String id = sessionId();
    Machine.write(work.resolveSibling("id"), id);
    tmux.type("drop the table", "Enter");
    tmux.expect("1 queued");
    cue("say", "**Half** a sentence.");
    tmux.expect("Half a sentence.\n");
    tmux.type("/cancel", "Enter", "/steer never touch prod", "Enter");
    tmux.expect("Half a sentence. I see\n" + WORKING + "\n>$");
    cue("crash", "");
    tmux.expect("(?s)\n✗ .*\n>$");
    tmux.type("C-d");
    tmux.expect("(?s)AGAIN.*Ctrl-D leaves.\n>$");

    String[] screens = tmux.screen().split("AGAIN", 2);
    for (String reading : List.of(screens[0], screens[1], machine.drover("logs", id).succeeds())) {
      assertThat(reading)
          .containsSubsequence(
              "> go", "a sentence.", "I see\n! The turn ended before this text did.\n", "✗ ")
          .containsOnlyOnce("✗ ")
          .contains("> (steering) never touch prod", "> (cancelled) drop the table")
          .doesNotContain("> drop the table");
    }
    tmux.type("Up", "Up");
    tmux.expect("Ctrl-D leaves.\n> go$");
    assertThat(tmux.colours().split("AGAIN", 2)[1])
        .contains("**Half** a sent")
        .doesNotContain("\033[");
  }

  @Test
  void aSignalLeavesTheTerminalAsItWas() throws IOException {
    tmux.open(
        work,
        "was=$(stty -g); sh -c 'echo $$ >pid; exec \"$0\" run demo' "
            + DROVER
            + "; echo code $?; test $was = $(stty -g)");
    tmux.expect("Ctrl-D leaves.\n>$");
    assertThat(tmux.run("display", "-p", "#{keypad_cursor_flag}")).startsWith("1");

    ProcessHandle.of(Long.parseLong(Files.readString(work.resolve("pid")).strip()))
        .orElseThrow()
        .destroy();

    tmux.expect("Ctrl-D leaves.\ncode 143\nexit 0$");
    assertThat(tmux.run("display", "-p", "#{keypad_cursor_flag}")).startsWith("0");
  }

  @Test
  void aSecretIsNeverShown() {
    tmux.open(work, DROVER + "run demo show form");
    tmux.expect("your answer:$");
    tmux.type("ada", "Enter");
    tmux.expect("not shown.:$");
    tmux.type("hunter2", "Enter");
    tmux.expect("from the list:$");
    tmux.type("Up");
    tmux.expect("from the list: ada$");
    tmux.type("C-u", "1", "Enter");
    tmux.expect("Enter to skip:$");
    tmux.type("Enter");
    tmux.expect("with a token of 7 characters.\n.*\nexit 0$");
    assertThat(tmux.screen()).contains("[secret]").doesNotContain("hunter2");
  }

  @Test
  void ctrlCOnDispatchSaysThatTheTaskGoesOn() {
    tmux.open(work, DROVER + "dispatch --agent demo --approvals ask hello");
    tmux.expect("runs on demo.$");
    Eventually.patiently()
        .until(
            () ->
                machine
                    .drover("sessions")
                    .succeeds()
                    .matches("(?s).*waiting[^\n]*\\(task\\) hello.*"));
    tmux.type("C-c");
    tmux.expect("The task goes on. To end it: drover task --cancel s_\\w+\nexit 130$");
  }
}
