package dev.drover.launcher.commands;

import static java.util.Objects.requireNonNullElse;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.event.Workspace;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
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

  @Mixin private CheckoutOptions checkout = new CheckoutOptions();

  /** Whether the agent's own directory, if it has one, takes the place of the current one. */
  boolean namesNoPlace() {
    return directory == null && !scratch && !worktree && url == null;
  }

  /** Absent if no option was given. */
  public @Nullable Workspace given(GatewayOptions gatewayOptions) {
    return namesNoPlace() && !checkout.isGiven() ? null : workspace(gatewayOptions);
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
    return checkout.in(place);
  }
}
