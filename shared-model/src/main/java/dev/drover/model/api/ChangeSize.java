package dev.drover.model.api;

/**
 * How much a task has changed.
 *
 * @param files how many files changed
 * @param added how many lines were added
 * @param removed how many lines were removed
 */
public record ChangeSize(int files, long added, long removed) {
  public static ChangeSize of(WorkspaceChanges changes) {
    return new ChangeSize(
        changes.files().size() + changes.more(),
        changes.files().stream().mapToLong(ChangedFile::added).sum(),
        changes.files().stream().mapToLong(ChangedFile::removed).sum());
  }
}
