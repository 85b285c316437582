package dev.drover.model.api;

/**
 * How much a task has changed.
 *
 * @param added lines
 * @param removed lines
 */
public record ChangeSize(int files, long added, long removed) {
  public static ChangeSize of(WorkspaceChanges changes) {
    return new ChangeSize(
        changes.files().size() + changes.more(),
        changes.files().stream().mapToLong(ChangedFile::added).sum(),
        changes.files().stream().mapToLong(ChangedFile::removed).sum());
  }
}
