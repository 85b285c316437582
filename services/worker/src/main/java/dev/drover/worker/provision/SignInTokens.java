package dev.drover.worker.provision;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.SignInFormat;
import dev.drover.model.DroverException;
import dev.drover.model.json.Json;
import dev.drover.worker.agents.AgentUse;
import dev.drover.worker.agents.ConfiguredAgent;
import dev.drover.worker.agents.Credential;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The access tokens of the sign-ins that stay outside the sandbox. It refreshes a token when a
 * request needs one that is about to expire. Thread-safe.
 */
final class SignInTokens {
  private static final Logger LOG = LoggerFactory.getLogger(SignInTokens.class);

  /** How long a token is used before its file is looked at again. */
  private static final Duration KEPT = Duration.ofSeconds(2);

  private static final Duration RETRY = Duration.ofSeconds(30);

  /** Where sign-ins are kept, and renewed. Each method blocks. */
  interface Source {
    /** With all that other workers have stored by now, if {@code caughtUp}. */
    Optional<ConfiguredAgent> agent(AgentUse use, boolean caughtUp);

    ObjectNode post(SignInFormat.Refresh refresh) throws IOException;

    /** Unless the place that it came from has a newer one. */
    void store(Credential fresh, ConfiguredAgent agent);
  }

  private record Lookup(CompletableFuture<Optional<HeldSignIn>> found, Instant at) {}

  /** What is known of one sign-in, which agents may share. Guarded by itself. */
  private static final class Renewal {
    /** A refresh voids the token before it, so the new one is kept until it is stored. */
    @Nullable HeldSignIn unstored;

    Instant nextTry = Instant.MIN;
  }

  private final Source source;
  private final Executor threads;
  private final InstantSource clock;

  /** It differs from worker to worker, so that two seldom use the same refresh token at once. */
  private final Duration margin = Duration.ofSeconds(ThreadLocalRandom.current().nextInt(300, 900));

  private final Map<AgentUse, Lookup> lookups = new ConcurrentHashMap<>();
  private final Map<List<String>, Renewal> renewals = new ConcurrentHashMap<>();

  SignInTokens(Source source, Executor threads, InstantSource clock) {
    this.source = source;
    this.threads = threads;
    this.clock = clock;
  }

  /**
   * Does not block. A sign-in that has ended, or is now for another provider, gives the
   * placeholder, and one that cannot be refreshed its old token. The provider then refuses the
   * request in words that the CLI knows.
   */
  CompletableFuture<String> tokenOf(ConfiguredAgent agent, HeldSignIn asProvisioned) {
    AgentUse holder = agent.keyOwner() == null ? AgentUse.of(agent.descriptor().id()) : agent.use();
    Instant now = clock.instant();
    return lookups
        .compute(
            holder,
            (use, last) ->
                last != null
                        && (!last.found().isDone()
                            || (now.isBefore(last.at().plus(KEPT)) && !last.at().isAfter(now)))
                    ? last
                    : new Lookup(CompletableFuture.supplyAsync(() -> current(use), threads), now))
        .found()
        .thenApply(
            found ->
                found
                    .map(HeldSignIn::token)
                    .filter(token -> token.provider().equals(asProvisioned.token().provider()))
                    .map(SignInFormat.Token::value)
                    .orElseGet(asProvisioned::placeholder));
  }

  private Optional<HeldSignIn> current(AgentUse use) {
    return agentOf(use, false)
        .flatMap(agent -> signInOf(agent).flatMap(found -> renewed(agent, found)));
  }

  private Optional<HeldSignIn> renewed(ConfiguredAgent agent, HeldSignIn found) {
    String place =
        found.credential().setAt() == null ? agent.home().toString() : agent.signedInAs();
    String owner = Objects.toString(agent.keyOwner(), "");
    Renewal renewal =
        renewals.computeIfAbsent(
            List.of(place, owner, found.format().path()), key -> new Renewal());
    synchronized (renewal) {
      if ((renewal.unstored == null && !isDue(found))
          || clock.instant().isBefore(renewal.nextTry)) {
        return Optional.of(newerOf(found, renewal.unstored));
      }
      // Another worker, or the user's own CLI, may have been first.
      Optional<HeldSignIn> latest =
          latestOf(agent).map(stored -> newerOf(stored, renewal.unstored));
      renewal.unstored = latest.filter(newest -> newest.equals(renewal.unstored)).orElse(null);
      try {
        if (latest.filter(this::isDue).isPresent()) {
          renewal.unstored = refresh(latest.orElseThrow(), agent);
          latest = Optional.of(renewal.unstored);
          renewal.nextTry = clock.instant().plus(RETRY);
        }
        if (renewal.unstored != null) {
          source.store(renewal.unstored.credential(), agent);
          renewal.unstored = null;
        }
        return latest;
      } catch (IOException | DroverException | CompletionException | IllegalArgumentException e) {
        LOG.warn("The sign-in of {} could not be refreshed and stored. {}", agent, e.getMessage());
        renewal.nextTry = clock.instant().plus(RETRY);
        return latestOf(agent).map(stored -> newerOf(stored, renewal.unstored));
      }
    }
  }

  private HeldSignIn refresh(HeldSignIn old, ConfiguredAgent agent) throws IOException {
    ObjectNode reply = source.post(old.format().refreshOf(old.file(), agent.environment()));
    Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
    Credential before = old.credential();
    Instant changed = Collections.max(List.of(now, before.changedAt().plusMillis(1)));
    return old.format()
        .refreshed(old.file(), reply, now)
        .map(file -> new Credential(before.path(), Json.bytes(file), before.setAt(), changed))
        .flatMap(fresh -> HeldSignIn.of(agent.descriptor(), fresh))
        .orElseThrow(() -> new IOException("The provider's reply has no token."));
  }

  private boolean isDue(HeldSignIn signIn) {
    return signIn.expiresBefore(clock.instant().plus(margin));
  }

  private Optional<HeldSignIn> latestOf(ConfiguredAgent agent) {
    return agentOf(agent.use(), true).flatMap(SignInTokens::signInOf);
  }

  /**
   * A personal sign-in that has ended does not give way to the cluster's in the middle of a turn.
   */
  private Optional<ConfiguredAgent> agentOf(AgentUse use, boolean caughtUp) {
    return source
        .agent(use, caughtUp)
        .filter(agent -> Objects.equals(agent.keyOwner(), use.user()));
  }

  private static Optional<HeldSignIn> signInOf(ConfiguredAgent agent) {
    return HeldSignIn.among(agent.descriptor(), agent.currentCredentials());
  }

  private static HeldSignIn newerOf(HeldSignIn stored, @Nullable HeldSignIn unstored) {
    return unstored != null
            && Objects.equals(unstored.credential().setAt(), stored.credential().setAt())
            && unstored.credential().changedAt().isAfter(stored.credential().changedAt())
        ? unstored
        : stored;
  }
}
