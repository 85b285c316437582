package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.drover.model.DroverException;
import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.RebaseResult;
import dev.drover.model.api.WorkspaceChanges;
import dev.drover.model.event.Blob;
import dev.drover.model.json.Json;
import dev.drover.platform.inbox.WorkerRequest;
import java.util.List;

/** A session whose target, "main", moves on. */
abstract class RebaseFixture extends MergingFixture {
  static final String LOG = "git log --format=%s";
  static final String STATE =
      "git rev-parse HEAD; git status -s; git diff --cached; git diff; git for-each-ref refs/heads";

  /** Commits on main, at origin and in the user's repository. */
  void upstream(String script) {
    asUser(script + "\ngit add -A; git commit -qm upstream; git push -qf origin main");
  }

  RebaseResult rebase() {
    return rebase(null);
  }

  RebaseResult rebase(String onto) {
    return (RebaseResult) answer(site -> new WorkerRequest.Rebase(site, onto, false));
  }

  RebaseResult abort() {
    return (RebaseResult) answer(site -> new WorkerRequest.Rebase(site, null, true));
  }

  /** The refusal's {@code code: message}, once the workspace is seen to be as it was. */
  String refusalOf(Runnable request) {
    String before = everything();
    DroverException refused = catchThrowableOfType(DroverException.class, request::run);
    assertThat(everything()).isEqualTo(before);
    return refused == null ? "done" : refused.code() + ": " + refused.getMessage();
  }

  String everything() {
    return asAgent(STATE) + worker.fingerprint(worker.work);
  }

  /** The files that differ from the current base. */
  List<String> ownChanges() {
    return listedChanges().files().stream().map(ChangedFile::path).toList();
  }

  WorkspaceChanges listedChanges() {
    DiffScope scope = DiffScope.ALL.withBase(DiffScope.Base.CURRENT);
    Blob list = (Blob) answer(site -> new WorkerRequest.Compare(site, scope, true));
    return Json.read(worker.blobs.read(list), WorkspaceChanges.class);
  }
}
