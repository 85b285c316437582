package dev.drover.worker.workspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Workspace;
import dev.drover.platform.inbox.MergeResult;
import dev.drover.platform.inbox.WorkerRequest;
import java.util.List;
import java.util.function.Function;

/** A session that has pushed to "fix", where a colleague works too. */
abstract class MergingFixture extends PublishingFixture {
  static final String THEIRS = "echo theirs >theirs; git add .; git commit -qm theirs";
  static final String SUBJECTS = "git log --topo-order --format=%s fix";

  /** The latest that the session's log would name. */
  String checkpoint;

  AgentActivity activity = AgentActivity.ABSENT;
  private int saves;

  /** Its first turn writes "work", which is then pushed. */
  void startAndPush(Workspace.Kind kind) {
    start(kind);
    turn("echo work >work");
    publish(PUSH);
  }

  String turn(String script) {
    worker.prepare(workspace, checkpoint);
    String output = asAgent(script);
    checkpoint = worker.save("1-" + ++saves).id().toString();
    return output;
  }

  MergeResult merge() {
    return merge(null);
  }

  MergeResult merge(String base) {
    return (MergeResult) answer(site -> new WorkerRequest.Merge(site, "fix", base));
  }

  Object answer(Function<WorkerRequest.WorkspaceSource, WorkerRequest.WorkspaceRequest> question) {
    WorkerRequest.WorkspaceRequest asked = question.apply(WorkerDisk.siteOf(workspace, checkpoint));
    return worker.at(requests -> requests.answer(asked, () -> activity));
  }

  /** Pushes, and checks that origin's branch only grew. */
  void pushForward() {
    String before = tipOf("fix");
    assertThat(publish(PUSH).pushError()).isNull();
    atOrigin("git merge-base --is-ancestor " + before + " fix");
  }

  String tipOf(String branch) {
    return atOrigin("git rev-parse " + branch).strip();
  }

  /** The names at the top of origin's branch, but for those that it began with. */
  List<String> addedAtOrigin() {
    return atOrigin("git diff --name-only --diff-filter=A $(git rev-list --max-parents=0 fix) fix")
        .lines()
        .toList();
  }
}
