package dev.drover.platform.members;

import dev.drover.model.event.Workspace;
import dev.drover.model.session.Session;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Something that services store or send to each other, and that an earlier release cannot read.
 * Each service lists the formats that it knows in its heartbeats.
 */
public enum Format {
  /** Checkpoints that copy a workspace's repositories byte for byte. */
  CHECKPOINT_2("checkpoint/2"),
  /** Requests to a worker that are watched and cancelled, and the check of a new workspace. */
  REQUESTS_2("requests/2"),

  /** The request {@code compare}, for a list of changes or a part of a diff. */
  COMPARE_1("compare/1"),
  /** The request {@code content}, for one side of a changed file. */
  CONTENT_1("content/1"),
  /** The request {@code pull}. */
  PULL_1("pull/1"),

  /** Requests to publish that may say {@code replace}. */
  PUBLISH_2("publish/2"),

  /** The request {@code rebase}, and its event. */
  REBASE_1("rebase/1"),

  /** The request {@code unlink}, for the worktree of a session that has stopped. */
  UNLINK_1("unlink/1"),

  /** The request {@code findStart}, for the commit at which a race starts. */
  FIND_START_1("find-start/1"),
  /** The request {@code undrain}. */
  UNDRAIN_1("undrain/1"),
  /** Blobs whose names mark them as short-lived, which an earlier gateway would not rename. */
  BLOB_LIFETIMES_1("blob-lifetimes/1"),

  /** A workspace's {@code submodules} and {@code lfs}, which an earlier release would ignore. */
  WORKSPACE_2("workspace/2"),

  /** History that is sealed in the blob store, and that Kafka may no longer have. */
  HISTORY_1("history/1"),
  /** Secrets with hosts and a project's {@code allowHosts}, which an earlier gateway would drop. */
  HOSTS_1("hosts/1"),
  /** Teams and personal credentials, which an earlier release would not honour. */
  TEAMS_1("teams/1"),

  /** Batches, whose tasks an earlier gateway would delete before their results are recorded. */
  BATCHES_1("batches/1"),
  /** Forges' credentials and pull requests, which an earlier release would misread or ignore. */
  FORGES_1("forges/1"),
  /** Automations, whose tasks an earlier gateway would stop while they should stay open. */
  AUTOMATIONS_1("automations/1"),
  /** The third version of the fold, and the orders that it gives. */
  FOLD_3("fold/3");

  private final String wireName;

  Format(String wireName) {
    this.wireName = wireName;
  }

  /** What a service must know to get this workspace right. */
  public static Set<Format> neededFor(Workspace workspace) {
    return workspace.submodules() || workspace.lfs() ? Set.of(WORKSPACE_2) : Set.of();
  }

  /** What a worker must know to run this session. */
  public static Set<Format> neededFor(Session session) {
    Set<Format> needed = EnumSet.noneOf(Format.class);
    needed.addAll(neededFor(session.settings().workspace()));
    if (session.needsThirdFold()) {
      needed.add(FOLD_3);
    }
    return needed;
  }

  /** What this release lists. */
  static List<String> allNames() {
    return Stream.of(values()).map(format -> format.wireName).toList();
  }

  static List<String> allNamesBut(Format left) {
    return allNames().stream().filter(name -> !name.equals(left.wireName)).toList();
  }

  /** Leaves out the names that a later release has added. */
  static Set<Format> named(List<String> names) {
    Set<Format> known = EnumSet.allOf(Format.class);
    known.removeIf(format -> !names.contains(format.wireName));
    return known;
  }
}
