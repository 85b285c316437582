package dev.drover.launcher.setup;

import dev.drover.client.SetupClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.commands.UserInput;
import dev.drover.model.Text;
import dev.drover.model.api.Login;
import dev.drover.model.api.NewLogin;
import dev.drover.model.internal.ErrorCode;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Signs an agent in, in whatever way it has. */
@Command(name = "login", description = "Sign an agent in, for all workers.")
final class LoginCommand implements Callable<Integer> {
  private static final Duration POLL = Duration.ofMillis(300);

  @Parameters(paramLabel = "AGENT", description = "An agent that 'drover agents' lists.")
  private String agent = "";

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      description = "api-key, to give a key instead of using the agent's own sign-in.")
  private @Nullable String mode;

  @Option(
      names = "--worker",
      paramLabel = "ID",
      description = "The worker on which the agent's CLI runs the sign-in.")
  private @Nullable String worker;

  @Option(names = "--personal", description = "Sign in for your own sessions only.")
  private boolean personal;

  @Mixin private GatewayOptions gatewayOptions = new GatewayOptions();

  private final AtomicBoolean over = new AtomicBoolean();

  @Override
  public Integer call() throws InterruptedException {
    SetupClient setup = gatewayOptions.startedClient().setup();
    Login first = setup.login(agent, new NewLogin(mode, worker, personal));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> abandon(setup, first.id())));
    Login last;
    try {
      last = follow(setup, first);
      over.set(true);
    } finally {
      abandon(setup, first.id());
    }
    if (last.state() != Login.State.SUCCEEDED) {
      throw ErrorCode.NOT_SIGNED_IN.exception(last.message());
    }
    System.err.println(Text.printable(last.message()));
    return 0;
  }

  /** Shows each step and asks for what it needs. Returns the step that ends the sign-in. */
  private static Login follow(SetupClient setup, Login first) throws InterruptedException {
    String id = first.id();
    Login step = first;
    for (Login shown = null;
        step.state() == Login.State.WAITING || step.state() == Login.State.INPUT; ) {
      if (!step.equals(shown)) {
        System.err.println(
            Text.printable(
                Stream.of(step.message(), step.url(), step.code())
                    .filter(Objects::nonNull)
                    .collect(Collectors.joining("\n  "))));
        shown = step;
      }
      if (step.state() == Login.State.INPUT) {
        step = setup.loginInput(id, UserInput.secret(step.url() == null ? "Key" : "Code"));
      } else {
        Thread.sleep(POLL.toMillis());
        step = setup.loginStatus(id);
      }
    }
    return step;
  }

  /** After a Ctrl-C or a failure, the CLI on the worker would otherwise wait out its time. */
  private void abandon(SetupClient setup, String id) {
    if (!over.getAndSet(true)) {
      CompletableFuture.runAsync(() -> setup.cancelLogin(id))
          .exceptionally(failure -> null)
          .completeOnTimeout(null, 2, TimeUnit.SECONDS)
          .join();
    }
  }
}
