package dev.drover.platform.diff;

import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.json.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The two commits that a session's work can be compared with. Without one, all files are new. */
public record Bases(@Nullable String first, @Nullable String current) {
  /** Of JSON. Clients of gRPC refuse a message of more than 4 MiB. */
  private static final int MAX_LISTED_BYTES = 4_000_000;

  public @Nullable String of(DiffScope scope) {
    return scope.base() == DiffScope.Base.CURRENT ? current : first;
  }

  /** Lists as many of the files as fit in a reply. */
  public WorkspaceChanges list(DiffScope scope, List<ChangedFile> files) {
    int fitting = 0;
    for (long bytes = 0; fitting < files.size(); fitting++) {
      bytes += Json.bytes(files.get(fitting)).length;
      if (bytes > MAX_LISTED_BYTES) {
        break;
      }
    }
    return new WorkspaceChanges(
        of(scope), first, current, files.subList(0, fitting), files.size() - fitting, null);
  }
}
