package dev.drover.worker.readiness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.drover.agent.process.Exit;
import dev.drover.agent.process.ProcessEngine;
import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.Ids;
import dev.drover.model.api.Login;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.inbox.WorkerRequest;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.secrets.Sealed;
import dev.drover.platform.settings.SettingsLog;
import dev.drover.platform.settings.StoredSecret;
import dev.drover.platform.settings.StoredSettings;
import dev.drover.worker.agents.Agents;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs sign-ins, and stores the credentials that they leave for all workers. Thread-safe. */
public final class Logins {
  private static final Duration LIMIT = Duration.ofMinutes(15);
  private static final int MAX_RUNNING = 8;

  private final Agents agents;
  private final SettingsLog log;
  private final Keyring keys;
  private final ProcessEngine engine;
  private final Path directory;
  private final Executor threads;
  private final Map<String, LoginRun> runs = new ConcurrentHashMap<>();

  public Logins(
      Agents agents,
      SettingsLog log,
      Keyring keys,
      ProcessEngine engine,
      Path directory,
      Executor threads) {
    this.agents = agents;
    this.log = log;
    this.keys = keys;
    this.engine = engine;
    this.directory = Disk.emptyDirectory(directory);
    this.threads = threads;
  }

  /** Blocks, but not for the CLI. */
  public synchronized Login answer(WorkerRequest.SignIn asked) {
    if (asked.step() == WorkerRequest.SignIn.Step.BEGIN && !runs.containsKey(asked.login())) {
      begin(asked.login(), asked.agent(), asked.owner());
    }
    LoginRun run = runs.get(asked.login());
    if (run == null || !Objects.equals(run.owner(), asked.owner())) {
      throw ErrorCode.LOGIN_NOT_FOUND.exception(
          "That sign-in is over, or its worker was restarted. Begin another.");
    }
    if (asked.step() == WorkerRequest.SignIn.Step.CANCEL) {
      run.end(Login.State.FAILED, "The sign-in was cancelled.");
    } else if (asked.input() != null) {
      run.type(open(asked.input(), asked.login()));
    }
    return run.state();
  }

  private String open(Sealed input, String login) {
    return keys.open(input, login)
        .map(bytes -> new String(bytes, UTF_8))
        .orElseThrow(
            () ->
                ErrorCode.KEYSET_MISMATCH.exception(
                    "The worker cannot decrypt the code. Give it the gateways' DROVER_KEYSET."));
  }

  private void begin(String id, String agent, @Nullable String owner) {
    ConfiguredAgent configured =
        agents
            .configuredAgent(agent)
            .orElseThrow(
                () ->
                    ErrorCode.UNKNOWN_AGENT.exception("The worker has no agent '" + agent + "'."));
    // One person's abandoned sign-ins must not use up the worker's.
    if (owner != null) {
      runs.values().stream()
          .filter(run -> owner.equals(run.owner()))
          .forEach(run -> run.end(Login.State.FAILED, "You began another sign-in."));
    }
    if (runs.values().stream().filter(run -> !run.isOver()).count() >= MAX_RUNNING) {
      throw ErrorCode.CONFLICT.exception(
          "The worker has " + MAX_RUNNING + " sign-ins open. Finish or cancel one.");
    }
    Path home = Disk.privateDirectory(directory.resolve(Ids.random()));
    LoginRun run =
        new LoginRun(
            id,
            owner,
            owner == null ? configured : agents.withoutCredentials(configured),
            home,
            engine,
            LIMIT);
    runs.put(id, run);
    run.exit()
        .thenAcceptAsync(exit -> finish(run, exit, configured, home), threads)
        .whenComplete(
            (done, failure) ->
                CompletableFuture.delayedExecutor(LIMIT.toMillis(), TimeUnit.MILLISECONDS)
                    .execute(() -> runs.remove(id)));
  }

  private void finish(LoginRun run, Exit exit, ConfiguredAgent configured, Path home) {
    try {
      List<Credential> left =
          configured.descriptor().profile().credentials().stream()
              .flatMap(path -> Credential.read(home, path).stream())
              .filter(Credential::isWhole)
              .toList();
      if (exit.timedOut()) {
        run.end(Login.State.FAILED, "Nobody signed in within " + Durations.format(LIMIT) + ".");
      } else if (!exit.succeeded()) {
        run.end(Login.State.FAILED, "The sign-in " + exit.describe() + ": " + run.lastWords());
      } else if (left.isEmpty()) {
        run.end(
            Login.State.FAILED,
            "The sign-in left no credential file that Drover could give to workers. Use an API key.");
      } else if (!run.isOver()) {
        store(configured.descriptor().id(), run.owner(), left);
        run.end(Login.State.SUCCEEDED, "Signed in.");
      }
    } catch (DroverException | CompletionException e) {
      run.end(
          Login.State.FAILED,
          "The credentials could not be stored. "
              + requireNonNullElse(e instanceof CompletionException ? e.getCause() : e, e)
                  .getMessage());
    } finally {
      Disk.delete(home);
    }
  }

  /** In place of all files of any earlier sign-in. */
  private void store(String agent, @Nullable String owner, List<Credential> files) {
    StoredSettings known = log.catchUp().join();
    List<StoredSecret> secrets =
        files.stream()
            .map(
                file ->
                    StoredSecret.of(
                        StoredSecret.Name.ofFile(agent, file.path(), owner),
                        false,
                        file.content(),
                        keys,
                        known))
            .toList();
    agents.adopt(
        log.write(secrets, known.keysOfSecrets(name -> name.file() && name.belongsTo(agent, owner)))
            .join());
  }
}
