package dev.drover.agent.process;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The processes that belong to a child. A descendant can drop its parent, its session or its mark,
 * so any one of the three counts. Used on the reaper's thread.
 */
final class Tree {
  private final String markPrefix;
  private final Runnable killGroup;
  private final boolean ours;
  private final Set<ProcessHandle> known = new HashSet<>();
  private final Set<Long> sessions = new HashSet<>();
  private long supervisor = -1;

  private Tree(String markPrefix, Runnable killGroup, boolean ours) {
    this.markPrefix = markPrefix;
    this.killGroup = killGroup;
    this.ours = ours;
  }

  static Tree markedBy(String markPrefix) {
    return new Tree(markPrefix, () -> {}, false);
  }

  static Tree of(Spawned process, String mark, boolean leaderIsAlive, boolean leaderSupervises) {
    Tree tree = new Tree(mark, process.killGroup(), true);
    if (leaderSupervises) {
      tree.supervisor = process.pid();
    }
    if (leaderIsAlive) {
      ProcessHandle.of(process.pid()).ifPresent(tree.known::add);
    }
    if (process.leadsSession()) {
      tree.sessions.add(process.pid());
    }
    return tree;
  }

  /** Whether this process started it, so that no member is older than this process. */
  boolean isOurs() {
    return ours;
  }

  /** The members in the table. They are remembered, in case they lose their parents later. */
  List<ProcessTable.Row> membersIn(List<ProcessTable.Row> table) {
    Map<Long, ProcessTable.Row> members = new LinkedHashMap<>();
    int before;
    do {
      before = members.size();
      for (ProcessTable.Row row : table) {
        if (row.mark().startsWith(markPrefix)
            || known.contains(row.handle())
            || sessions.contains(row.session())
            || members.containsKey(row.parent())) {
          members.put(row.handle().pid(), row);
          remember(row);
        }
      }
    } while (members.size() > before);
    return List.copyOf(members.values());
  }

  void warn(List<ProcessTable.Row> members) {
    members.stream()
        .map(ProcessTable.Row::handle)
        .filter(member -> member.pid() != supervisor)
        .forEach(ProcessHandle::destroy);
  }

  void kill(List<ProcessTable.Row> members) {
    killGroup.run();
    members.forEach(member -> member.handle().destroyForcibly());
  }

  private void remember(ProcessTable.Row member) {
    known.add(member.handle());
    // A session belongs to the tree only if a member leads it: any other may be a user's terminal.
    if (member.session() == member.handle().pid()) {
      sessions.add(member.session());
    }
  }
}
