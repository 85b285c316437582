package dev.drover.worker.workspace.git;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.Payload.NetworkDenied;
import dev.drover.model.internal.ErrorCode;
import dev.drover.worker.redact.Secrets;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One job's way to the URLs that a repository chooses: those of its submodules and LFS objects.
 * With a {@link FetchProxy} they pass the session's egress rules, and with none they are reached
 * directly.
 */
public final class FetchRoute implements AutoCloseable {
  private static final List<String> PROXY_VARIABLES =
      List.of("http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY");

  private final @Nullable FetchProxy proxy;
  private final String usersUrl;
  private final CommandRunner commands;
  private final AtomicReference<@Nullable NetworkDenied> refused = new AtomicReference<>();
  private FetchProxy.@Nullable Listening listening;

  FetchRoute(@Nullable FetchProxy proxy, String usersUrl, CommandRunner commands) {
    this.proxy = proxy;
    this.usersUrl = usersUrl;
    this.commands = commands;
  }

  /** The remote, with a git that has no way around the proxy. Throws if no proxy can carry it. */
  public Remote to(Remote remote) {
    if (proxy == null) {
      return remote;
    }
    check(rewritten(remote));
    String address = "http://127.0.0.1:" + listening().port();
    Git git = remote.git().with("no_proxy", "").with("NO_PROXY", "");
    for (String variable : PROXY_VARIABLES) {
      git = git.with(variable, address);
    }
    // A proxy that the worker's own settings give to one URL would win over a general one.
    String particular =
        git.ask("config", "--name-only", "--get-regexp", "^(http|remote)\\..*\\.proxy$").orElse("");
    for (String key : (particular + "\nhttp.proxy").strip().lines().toList()) {
      git = git.withSetting(key, address);
    }
    return remote.with(git);
  }

  /**
   * Present if the objects must not be left to git-lfs, which sends no request for a loopback
   * address to a proxy, though a server may name one.
   *
   * @param server as {@link #to} returns it
   * @param isRepository its address is a repository's, from which the LFS server's follows
   */
  public Optional<LfsClient> lfsClientFor(Remote server, boolean isRepository) {
    if (proxy == null) {
      return Optional.empty();
    }
    String url = rewritten(server).replaceFirst("/+$", "");
    String endpoint = isRepository ? url.replaceFirst("(\\.git)?$", ".git/info/lfs") : url;
    return GitHost.of(url)
        .filter(GitHost::isHttp)
        .map(host -> new LfsClient(new LfsHttp(listening(), server.git(), endpoint), commands));
  }

  /**
   * Runs a fetch or an upload. If it fails after the proxy has refused a host, that is the cause.
   */
  public <T> T explaining(Supplier<T> work) {
    refused.set(null);
    try {
      return work.get();
    } catch (DroverException e) {
      NetworkDenied denial = refused.getAndSet(null);
      if (denial == null || ErrorCode.INTERRUPTED.matches(e)) {
        throw e;
      }
      throw ErrorCode.URL_NOT_ALLOWED.exception(
          denial.message() + " The worker's list is sandbox.egress.allow.", e);
    }
  }

  @Override
  public void close() {
    if (listening != null) {
      listening.server().close();
    }
  }

  /** As the worker's own {@code url.*.insteadOf} has it. */
  private static String rewritten(Remote remote) {
    return remote
        .git()
        .with("GIT_DIR", "/dev/null")
        .run("ls-remote", "--get-url", "--", remote.address());
  }

  /** A relative URL has been resolved by now, as it can climb past its parent's host. */
  private void check(String url) {
    Optional<GitHost> own = GitHost.of(usersUrl);
    boolean passes =
        Remote.isLocal(url)
            ? Remote.isLocal(usersUrl)
            : GitHost.of(url)
                .filter(named -> named.isHttp() || own.filter(named::isOn).isPresent())
                .isPresent();
    if (!passes) {
      throw ErrorCode.URL_NOT_ALLOWED.exception(
          "Under sandbox.egress, a URL that is not on the repository's own host must be http or https, and %s is not. Use its https URL, and add the host to sandbox.egress.allow."
              .formatted(Text.oneLine(Secrets.withoutLogins(url), 200)));
    }
  }

  private FetchProxy.Listening listening() {
    if (listening == null) {
      listening =
          requireNonNull(proxy)
              .listen(GitHost.of(usersUrl).map(GitHost::web).stream().toList(), refused::set);
    }
    return listening;
  }
}
