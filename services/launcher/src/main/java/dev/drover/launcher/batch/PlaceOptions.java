package dev.drover.launcher.batch;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.launcher.commands.CheckoutOptions;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.Text;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.Records;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where a batch's tasks work. Each has a workspace of its own, as they run side by side. */
final class PlaceOptions {
  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Give each task a worktree of this repository (default: the one here).")
  private @Nullable String directory;

  @Option(names = "--scratch", description = "Give each task a new, empty directory.")
  private boolean scratch;

  @Mixin private CheckoutOptions checkout = new CheckoutOptions();

  boolean isGiven() {
    return directory != null || scratch || checkout.isGiven();
  }

  /** What the clones of a batch's repositories share. */
  ObjectNode ofClones() {
    if (directory != null || scratch) {
      throw new UsageException("Repositories are cloned, so leave out --dir and --scratch.");
    }
    return tree(checkout.in(Workspace.cloneOf(""))).remove(List.of("kind", "url"));
  }

  /** Of a batch that names no repositories. It says what a worktree will lack. */
  ObjectNode ofOnePlace(GatewayOptions gatewayOptions, @Nullable Workspace ofProject) {
    if (scratch && directory != null) {
      throw new UsageException("Pass only one of --scratch and --dir.");
    }
    Workspace place;
    if (scratch) {
      place = Workspace.SCRATCH;
    } else if (directory == null && ofProject != null) {
      place =
          ofProject.kind() == Workspace.Kind.DIRECTORY
              ? Records.with(ofProject, "kind", Workspace.Kind.WORKTREE)
              : ofProject;
    } else {
      String path = gatewayOptions.directory(requireNonNullElse(directory, "."), "--dir");
      place = Workspace.worktree(path);
      inspect(Path.of(path), gatewayOptions.isRemote());
    }
    return tree(checkout.in(place));
  }

  private void inspect(Path path, boolean isRemote) {
    CheckoutState state = CheckoutState.of(path);
    if (state == CheckoutState.NO_REPOSITORY && directory == null && !isRemote) {
      throw new UsageException(
          path + " is in no git repository. Run this in a checkout, or pass --repo or --scratch.");
    }
    if (state == CheckoutState.CHANGED) {
      System.err.println(
          Text.printable(
              path + " has uncommitted changes. Agents start from a commit, so they lack those."));
    }
  }

  private static ObjectNode tree(Workspace place) {
    return (ObjectNode) Json.tree(place);
  }
}
