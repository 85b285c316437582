package dev.drover.worker.workspace.copy;

import dev.drover.platform.checkpoint.Base;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Git;
import org.jspecify.annotations.Nullable;

/** A repository that was imported into scratch. It has no source: checkpoints hold all of it. */
public final class OwnRepository implements RepositorySource {
  private static final int SHA256_CHARS = 64;

  private final LocalCopy copy;
  private final CommandRunner commands;

  public OwnRepository(LocalCopy copy, CommandRunner commands) {
    this.copy = copy;
    this.commands = commands;
  }

  @Override
  public Base create() {
    return recreate(null);
  }

  @Override
  public void supplyObjects(Base base) {}

  /** It is empty until the checkpoint's commits are added. */
  @Override
  public Base recreate(@Nullable String commit) {
    boolean isSha256 = commit != null && commit.length() == SHA256_CHARS;
    Git.in(copy.work(), commands)
        .run("init", "--quiet", "--template=", "--object-format=" + (isSha256 ? "sha256" : "sha1"));
    return Base.at(commit);
  }
}
