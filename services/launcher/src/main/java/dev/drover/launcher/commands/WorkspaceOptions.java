package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.event.Workspace;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a new session works. */
public final class WorkspaceOptions {
  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Work in this directory of the worker.")
  private @Nullable String directory;

  @Option(names = "--scratch", description = "Work in a new, empty directory.")
  private boolean scratch;

  @Option(
      names = "--worktree",
      description = "Work in a new git worktree of the repository here, or of --dir.")
  private boolean worktree;

  @Option(
      names = "--repo",
      paramLabel = "URL",
      description = "Work in a new clone of this repository.")
  private @Nullable String url;

  @Option(
      names = "--ref",
      paramLabel = "REF",
      description = "The branch, tag or commit that a worktree or a clone starts at.")
  private @Nullable String ref;

  @Option(names = "--submodules", description = "Fetch the submodules of a clone, and theirs.")
  private boolean submodules;

  @Option(names = "--lfs", description = "Fetch the Git LFS files of a clone.")
  private boolean lfs;

  @Option(
      names = "--credential",
      paramLabel = "NAME",
      description =
          "The git credential to clone and push with. By default, a stored one is chosen by its URL.")
  private @Nullable String credential;

  @Option(
      names = "--setup",
      paramLabel = "COMMAND",
      description = "A shell command that readies the workspace.")
  private @Nullable String setup;

  /** Whether the agent's own directory, if it has one, takes the place of the current one. */
  boolean namesNoPlace() {
    return directory == null && !scratch && !worktree && url == null;
  }

  /** Absent if no option was given. */
  public @Nullable Workspace given(GatewayOptions gatewayOptions) {
    return namesNoPlace()
            && ref == null
            && credential == null
            && setup == null
            && !submodules
            && !lfs
        ? null
        : workspace(gatewayOptions);
  }

  public Workspace workspace(GatewayOptions gatewayOptions) {
    if (Stream.of(scratch, url != null, worktree || directory != null)
            .filter(given -> given)
            .count()
        > 1) {
      throw new UsageException("Pass only one of --scratch, --repo, and --dir or --worktree.");
    }
    Workspace place = Workspace.SCRATCH;
    if (url != null) {
      place =
          Workspace.cloneOf(url.startsWith(".") ? gatewayOptions.directory(url, "--repo") : url);
    } else if (!scratch) {
      String path = gatewayOptions.directory(requireNonNullElse(directory, "."), "--dir");
      place = worktree ? Workspace.worktree(path) : Workspace.directory(path);
    }
    return in(place);
  }

  /** That place, with the other options. */
  Workspace in(Workspace place) {
    if ((submodules || lfs) && place.kind() != Workspace.Kind.CLONE) {
      throw new UsageException("Pass --repo: only a clone takes --submodules or --lfs.");
    }
    try {
      return place
          .withRef(ref != null ? ref : place.ref())
          .withCredential(credential != null ? credential : place.credential())
          .withSetup(setup != null ? setup : place.setup())
          .withSubmodules(submodules || place.submodules())
          .withLfs(lfs || place.lfs());
    } catch (IllegalArgumentException e) {
      throw new UsageException("Pass --worktree or --repo: " + e.getMessage() + ".");
    }
  }
}
