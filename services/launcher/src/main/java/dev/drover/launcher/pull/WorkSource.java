package dev.drover.launcher.pull;

import dev.drover.model.api.PullOptions;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.Blob;
import java.nio.file.Path;

/** Where one session's work comes from. */
interface WorkSource {
  SessionWork ask(PullOptions options);

  /** Writes no more than the blob claims to have. */
  void download(Blob blob, Path file);
}
