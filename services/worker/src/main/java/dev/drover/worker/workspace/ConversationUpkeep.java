package dev.drover.worker.workspace;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.ConversationFiles;
import dev.drover.worker.workspace.copy.FormerHome;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.CommandRunner;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Looks after the files in which a session's agents keep their conversations: it moves them to a
 * new home, deletes them, and remembers which of them did not come along from another worker.
 */
final class ConversationUpkeep {
  private final LocalCopy copy;
  private final CommandRunner commands;

  ConversationUpkeep(LocalCopy copy, CommandRunner commands) {
    this.copy = copy;
    this.commands = commands;
  }

  /**
   * Whether the agent that is about to start has lost its conversation. If the copy was just
   * restored, this also notes which of the resting agents have, and each finds out at its next
   * turn.
   *
   * @param rehomed the session's home has just changed
   */
  boolean checkLost(ConversationFiles conversation, Path home, boolean rehomed) {
    boolean restored = Files.exists(copy.restoredFile());
    if (restored) {
      conversation.others().stream()
          .filter(other -> other.isMissingIn(home))
          .forEach(this::markLeftBehind);
    }
    // Outside a sandbox, every home links to the same conversations.
    return (restored
            || (rehomed && commands.isConfined())
            || Files.exists(leftBehindFile(conversation)))
        && conversation.isMissingIn(home);
  }

  /** A checkpoint ends the state of "just restored", also if no agent has found out by then. */
  void noteMissing(LocalCopy.Metadata metadata, ConversationFiles conversation) {
    if (Files.exists(copy.restoredFile())) {
      Stream.concat(Stream.of(conversation), conversation.others().stream())
          .filter(each -> each.isMissingIn(Path.of(metadata.home())))
          .forEach(this::markLeftBehind);
    }
  }

  /** Brings the conversation along from a shared home that the session has had to leave. */
  LocalCopy.Metadata outOfFormerHome(
      LocalCopy.Metadata metadata,
      ConversationFiles conversation,
      BiFunction<FormerHome, ConversationFiles, List<String>> bring) {
    FormerHome former = FormerHome.of(commands).orElse(null);
    if (former == null) {
      return metadata;
    }
    List<String> files = bring.apply(former, conversation);
    if (!former.isHomeOf(metadata)) {
      return metadata;
    }
    if (conversation.isMissingIn(commands.home())) {
      markLeftBehind(conversation);
    }
    return copy.write(metadata.inNewHome(commands.home()).remembering(files));
  }

  void delete(LocalCopy.Metadata metadata) {
    FormerHome.of(commands).ifPresent(former -> former.delete(metadata.memory()));
    metadata.memory().stream()
        .map(path -> Path.of(metadata.home(), path))
        .filter(commands::mayTouch)
        .forEach(Disk::delete);
  }

  private void markLeftBehind(ConversationFiles conversation) {
    Disk.writeAtomically(leftBehindFile(conversation), new byte[0], false);
  }

  private Path leftBehindFile(ConversationFiles conversation) {
    return copy.cache().resolve("left-behind-" + Ids.digest(String.valueOf(conversation.id())));
  }
}
