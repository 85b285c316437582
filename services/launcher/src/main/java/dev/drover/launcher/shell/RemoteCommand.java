package dev.drover.launcher.shell;

import static java.util.Objects.requireNonNullElse;

import dev.drover.client.SessionChannel;
import dev.drover.launcher.program.FailurePrinter;
import dev.drover.model.api.ChannelReply;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;

/** Joins this process's three streams to a command in a session. */
public final class RemoteCommand {
  /** As the {@code timeout} command has it. */
  private static final int TIMED_OUT = 124;

  /** What a shell reports of a program that SIGPIPE has ended. */
  private static final int BROKEN_PIPE = 141;

  private RemoteCommand() {}

  /** Returns the exit code. */
  public static int run(SessionChannel command) {
    Thread input =
        StdinThread.start(
            command::transferFrom,
            () -> {
              System.err.println(FailurePrinter.PREFIX + "Cannot read stdin, so its input ends.");
              command.closeInput();
            });
    try {
      ChannelReply.Exit exit =
          command.transferTo(
              new FileOutputStream(FileDescriptor.out), new FileOutputStream(FileDescriptor.err));
      if (exit.timedOut()) {
        System.err.println(
            FailurePrinter.PREFIX + "The command ran past --timeout, and was ended.");
        return TIMED_OUT;
      }
      return requireNonNullElse(exit.exitCode(), 1);
    } catch (IOException e) {
      if ("Broken pipe".equals(e.getMessage())) {
        return BROKEN_PIPE;
      }
      System.err.println(FailurePrinter.PREFIX + "Cannot write the output: " + e.getMessage());
      return 1;
    } finally {
      input.interrupt();
    }
  }
}
