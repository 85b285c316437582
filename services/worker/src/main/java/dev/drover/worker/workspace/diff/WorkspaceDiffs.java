package dev.drover.worker.workspace.diff;

import static java.util.Objects.requireNonNull;

import dev.drover.model.api.DiffScope;
import dev.drover.model.api.RebaseConflicts;
import dev.drover.model.event.Blob;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.diff.Bases;
import dev.drover.platform.diff.Comparison;
import dev.drover.platform.diff.Selection;
import dev.drover.platform.diff.Selection.Purpose;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.FileViewer;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.RepositorySource;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Answers questions about what a session has changed, from its files as they are now. The caller
 * deletes the copy's temporary directory afterwards.
 */
public final class WorkspaceDiffs {
  private final LocalCopy copy;
  private final LocalCopy.Metadata metadata;
  private final CommandRunner commands;
  private final Blobs blobs;
  private final Function<LocalCopy, RepositorySource> sources;
  private final Git git;

  /** {@code sources} gives what can fill another copy with the base. */
  public WorkspaceDiffs(
      LocalCopy copy,
      LocalCopy.Metadata metadata,
      CommandRunner commands,
      Blobs blobs,
      Function<LocalCopy, RepositorySource> sources) {
    this.copy = copy;
    this.metadata = metadata;
    this.commands = commands;
    this.blobs = blobs;
    this.sources = sources;
    this.git = copy.git(metadata, commands);
  }

  public Blob patch(DiffScope scope) {
    return compare(
        baseOf(scope),
        new Selection(scope.path(), Purpose.PATCH),
        comparison ->
            FileViewer.toBlob(
                comparison.patch(scope.path()),
                Comparison.PATCH_TYPE,
                copy.session,
                blobs,
                commands.secrets()));
  }

  /** As JSON in a blob, since the list may not fit in a record. */
  public Blob changes(DiffScope scope, @Nullable RebaseConflicts rebase) {
    Bases bases = new Bases(metadata.base(), currentBase());
    byte[] json =
        compare(
            bases.of(scope),
            new Selection(scope.path(), Purpose.LIST),
            comparison ->
                Json.bytes(bases.list(scope, comparison.files(scope.path())).withRebase(rebase)));
    return blobs.put(copy.session, commands.secrets().mask(json), "application/json");
  }

  /** The scope names one file. */
  public Blob content(DiffScope scope, DiffScope.Side side) {
    String path = requireNonNull(scope.path());
    byte[] content =
        compare(
            baseOf(scope),
            new Selection(path, Purpose.CONTENT),
            comparison -> comparison.content(path, side));
    return blobs.put(copy.session, commands.secrets().mask(content), Comparison.CONTENT_TYPE);
  }

  private @Nullable String baseOf(DiffScope scope) {
    return scope.base() == DiffScope.Base.CURRENT ? currentBase() : metadata.base();
  }

  private @Nullable String currentBase() {
    return metadata.start() == null ? null : CurrentBase.of(git, copy, metadata);
  }

  private <T> T compare(
      @Nullable String base, Selection selection, Function<Comparison, T> reading) {
    LiveComparison files = new LiveComparison(git, copy.emptyTemporary(), selection);
    return reading.apply(
        hasRepositoryWith(base) ? files.against(base) : files.against(base, lenders(base)));
  }

  private boolean hasRepositoryWith(@Nullable String base) {
    return metadata.start() != null
        && (base == null ? git.hasRepository() : git.commitOf(base).isPresent());
  }

  /** Where the base still is after the agent has deleted or replaced {@code .git}. */
  private List<Path> lenders(@Nullable String base) {
    if (base == null && metadata.isOurs()) {
      return List.of();
    }
    Base origin = metadata.origin();
    if (origin != null && metadata.isOurs()) {
      LocalCopy standIn = new LocalCopy(copy.temporary(), copy.session);
      Disk.privateDirectory(standIn.work());
      sources.apply(standIn).supplyObjects(origin);
      Path objects = standIn.work().resolve(".git/objects");
      if (Files.isDirectory(objects)) {
        return List.of(objects);
      }
    }
    throw ErrorCode.REF_NOT_FOUND.exception(
        "The workspace no longer has a repository with the commit that the session began at. Put that back, or ask for one turn's changes.");
  }
}
