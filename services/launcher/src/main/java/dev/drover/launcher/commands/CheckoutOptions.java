package dev.drover.launcher.commands;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.event.Workspace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How a workspace is filled and readied, wherever it is. */
public final class CheckoutOptions {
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

  public boolean isGiven() {
    return needsARepository() || setup != null;
  }

  public boolean needsARepository() {
    return ref != null || credential != null || submodules || lfs;
  }

  /** That place, with these options. */
  public Workspace in(Workspace place) {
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
