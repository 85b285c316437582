package dev.drover.worker.channel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.drover.agent.process.Child;
import dev.drover.agent.process.Exit;
import dev.drover.agent.process.Launch;
import dev.drover.agent.process.ProcessListener;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.Channel;
import dev.drover.model.event.Screen;
import dev.drover.model.internal.ErrorCode;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Starts programs on pseudo-terminals.
 *
 * <p>A sandbox has its own {@code /dev/pts}, and only pipes lead into it. So {@code terminal.pl}
 * runs inside, makes the terminal there, and relays it. {@code script} and {@code socat} can relay
 * one too, but take no new size through a pipe. Perl comes with macOS and with every Debian image.
 */
final class Terminals {
  private static final String RELAY = resource("terminal.pl");

  /** The relay travels in a variable, which keeps it out of {@code ps} and {@code pkill -f}. */
  private static final String START_RELAY =
      """
      command -v perl >/dev/null || {
        echo "it needs perl on the session's PATH. Run on the worker: apt install perl-base" >&2
        exit 127
      }
      exec perl -e 'eval delete $ENV{DROVER_TERMINAL}; die $@' -- "$@"
      """;

  /** Not a login shell, whose profile would replace the session's PATH. */
  private static final String SHELL =
      "SHELL=$(command -v bash || command -v sh); export SHELL; exec \"$SHELL\" -i";

  private static final int START_SECONDS = 60;
  private static final int MAX_COMPLAINT_BYTES = 2048;

  private Terminals() {}

  /**
   * Blocks until the terminal exists.
   *
   * @param command for {@code sh}. With none, an interactive shell starts.
   * @throws DroverException with what the sandbox lacks
   */
  static Endpoint open(Site site, Screen screen, @Nullable String command, Endpoint.Output output) {
    if (File.separatorChar == '\\') {
      throw ErrorCode.UNSUPPORTED_FEATURE.exception(
          "A worker on Windows has no terminals. Run the worker in WSL, or use exec.");
    }
    Launch launch =
        site.launch(List.of("sh", "-c", START_RELAY, "sh"))
            .withArguments(List.of(String.valueOf(screen.rows()), String.valueOf(screen.columns())))
            .withArguments(List.of("sh", "-c", command == null ? SHELL : command))
            .withVariable("TERM", screen.term())
            .withVariable("DROVER_TERMINAL", RELAY);
    RelayListener listener = new RelayListener(output);
    Child relay = site.start(launch, listener);
    Optional<String> failure =
        listener
            .failure
            .completeOnTimeout(
                Optional.of("it did not start within " + START_SECONDS + " s"),
                START_SECONDS,
                TimeUnit.SECONDS)
            .join();
    if (failure.isPresent()) {
      relay.terminate();
      throw ErrorCode.START_FAILED.exception("Cannot open a terminal: " + failure.get() + ".");
    }
    return new TerminalEndpoint(new ProgramEndpoint(relay));
  }

  /** The relay's first byte says that the terminal exists. Its stderr says why none does. */
  private static final class RelayListener implements ProcessListener {
    /** Completes empty once the terminal exists. */
    final CompletableFuture<Optional<String>> failure = new CompletableFuture<>();

    private final Endpoint.Output output;
    private final ByteArrayOutputStream complaint = new ByteArrayOutputStream();

    RelayListener(Endpoint.Output output) {
      this.output = output;
    }

    @Override
    public void onOutput(Channel channel, byte[] bytes) {
      if (channel == Channel.STDERR) {
        complaint.write(bytes, 0, Math.min(bytes.length, MAX_COMPLAINT_BYTES - complaint.size()));
      } else if (!failure.complete(Optional.empty())) {
        output.accept(Channel.STDOUT, bytes);
      } else if (bytes.length > 1) {
        output.accept(Channel.STDOUT, Arrays.copyOfRange(bytes, 1, bytes.length));
      }
    }

    @Override
    public void onExit(Exit exit) {
      String said = Text.oneLine(complaint.toString(UTF_8).strip(), MAX_COMPLAINT_BYTES);
      failure.complete(Optional.of(said.isEmpty() ? "its relay " + exit.describe() : said));
    }
  }

  private static String resource(String name) {
    try (InputStream in = requireNonNull(Terminals.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
