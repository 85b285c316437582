package dev.drover.agent.internal;

import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * An agent's plain CLI, as one user runs it outside Drover: where it keeps conversations, and how
 * it goes on with one. {@code drover import} and {@code drover pull} use it on the user's machine.
 *
 * <p>A <i>saved path</i> names a conversation's file as a checkpoint does: from the agent's home on
 * a worker, with slashes. A directory is given by its real path, as the CLI sees it.
 */
public interface NativeCli {
  /** A built-in agent's id, and its name for people. */
  record AgentName(String id, String label) {}

  AgentName agent();

  /** Where the CLI keeps its state for this user: under their home, or where its variable says. */
  Path stateDirectory();

  /** The conversations that were held in the directory, the latest first. It blocks. */
  List<NativeConversation> conversationsIn(Path directory);

  /**
   * Reads the conversation's log up to its last whole record, and writes those records to {@code
   * copy}. Only that copy can be resumed on another machine: it lacks what ties the log to this
   * one's settings, such as the name of a model's provider. It blocks, and throws a {@code
   * DroverException} for a log that it does not understand.
   */
  NativeTranscript read(NativeConversation conversation, OutputStream copy);

  /**
   * Writes what this user's CLI may have of a log that an agent could have written: what was said
   * and done, but none of the permissions and other settings that the CLI would resume with. It
   * blocks.
   */
  void adopt(Path log, OutputStream copy);

  /** The conversation's files beside its log, such as those of its subagents. It blocks. */
  List<Path> sideFilesOf(NativeConversation conversation);

  /** The saved path of the log or of a side file, for an agent that works in the directory. */
  String savedPathOf(NativeConversation conversation, Path file, String directory);

  /**
   * Whether {@link #savedPathOf} could give this path for the conversation's log or one of its side
   * files. It looks at no file.
   */
  boolean isSavedPath(String path, String conversation, String directory);

  /**
   * Where a saved file belongs, for the CLI to go on with the conversation in the directory. It is
   * always under {@link #stateDirectory}. Empty unless the path is one of that conversation's.
   */
  Optional<Path> placeOf(String savedPath, String conversation, Path directory);

  /**
   * Whether the file is one of the CLI's settings that can make it run programs, such as hooks and
   * MCP servers. The path starts at a workspace, and has slashes.
   */
  boolean runsPrograms(String path);

  /** The program and the arguments with which a person goes on with the conversation. */
  List<String> resumeCommand(String conversation);
}
