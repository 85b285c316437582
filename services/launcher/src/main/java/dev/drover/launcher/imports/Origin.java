package dev.drover.launcher.imports;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.local.LocalGit;
import dev.drover.model.internal.GitUrls;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The remote from which workers take the commits that need no upload. It is known from the user's
 * last fetch: nothing here uses the network.
 *
 * @param url without any login
 * @param target the origin's branch that the work is meant for; absent for its default one
 * @param base the last commit that HEAD shares with the origin
 */
record Origin(String url, @Nullable String target, String base) {
  private static final String BRANCHES = "refs/remotes/origin/";
  private static final int MAX_BRANCHES = 200;

  /** Empty if there is none, if it is a path on this machine, or if it shares no commit. */
  static Optional<Origin> of(LocalGit git, @Nullable String branch) {
    String url =
        git.ask("remote", "get-url", "origin")
            .map(Origin::withoutLogin)
            .filter(given -> GitUrls.isWellFormed(given) && !GitUrls.isLocal(given))
            .orElse(null);
    if (url == null) {
      return Optional.empty();
    }
    Optional<String> upstream =
        git.ask("rev-parse", "--symbolic-full-name", "@{upstream}")
            .filter(ref -> ref.startsWith(BRANCHES))
            .map(ref -> ref.substring(BRANCHES.length()));
    String target =
        Stream.concat(upstream.stream(), Stream.ofNullable(branch))
            .filter(name -> git.commitOf(BRANCHES + name).isPresent())
            .findFirst()
            .orElse(null);
    return git.ask("merge-base", "HEAD", BRANCHES + requireNonNullElse(target, "HEAD"))
        .or(() -> sharedWithAnyBranch(git))
        .map(base -> new Origin(url, target, base));
  }

  private static Optional<String> sharedWithAnyBranch(LocalGit git) {
    Stream<String> tips =
        git
            .lines(
                List.of(),
                "for-each-ref",
                "--sort=-committerdate",
                "--count=" + MAX_BRANCHES,
                "--format=%(objectname)",
                BRANCHES)
            .stream();
    return git.ask(Stream.concat(Stream.of("merge-base", "HEAD"), tips).toArray(String[]::new));
  }

  /** Over HTTP a user's name can be a token too. Over SSH it is only the account. */
  private static String withoutLogin(String url) {
    return url.matches("(?is)https?://.*")
        ? url.replaceFirst("//[^/]*@", "//").replaceFirst("[?#].*", "")
        : url.replaceFirst("^(\\w+://[^/@:]*):[^/]*@", "$1@");
  }
}
