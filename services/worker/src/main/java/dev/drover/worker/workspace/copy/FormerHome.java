package dev.drover.worker.workspace.copy;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.CommandRunner;
import dev.drover.worker.workspace.git.Confinement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * A shared home that a session has left. Only the files that a checkpoint would take come along.
 * Other sessions still write there, so no link in it is followed.
 */
public final class FormerHome {
  private final Path path;
  private final CommandRunner commands;

  private FormerHome(Path path, CommandRunner commands) {
    this.path = path;
    this.commands = commands;
  }

  public static Optional<FormerHome> of(CommandRunner commands) {
    return commands.formerHome().map(path -> new FormerHome(path, commands));
  }

  /** Whether the copy's agent was last started here. */
  public boolean isHomeOf(LocalCopy.Metadata metadata) {
    return path.equals(Path.of(metadata.home()));
  }

  /**
   * Copies the conversation to the session's present home, and returns its files. A file that is
   * newer there stays.
   */
  public List<String> copy(ConversationFiles conversation) {
    List<String> files = conversation.filesIn(path).stream().filter(this::holds).toList();
    files.forEach(
        file -> copyIfNewer(path.resolve(file), commands.checked(commands.home().resolve(file))));
    return files;
  }

  /** The same, and then deletes them here. The agent must not be running. */
  public List<String> move(ConversationFiles conversation) {
    List<String> files = copy(conversation);
    delete(files);
    return files;
  }

  public void delete(Collection<String> files) {
    files.stream().filter(this::holds).map(path::resolve).forEach(Disk::delete);
  }

  /** Whether there is no link on the way to it. */
  private boolean holds(String file) {
    return Confinement.real(path.resolve(file)).equals(Confinement.real(path).resolve(file));
  }

  private static void copyIfNewer(Path source, Path target) {
    Path draft =
        Disk.privateDirectory(requireNonNull(target.getParent())).resolve("." + Ids.random());
    try {
      if (!Files.exists(target)
          || Files.getLastModifiedTime(source).compareTo(Files.getLastModifiedTime(target)) > 0) {
        Files.copy(source, draft, COPY_ATTRIBUTES, NOFOLLOW_LINKS);
        Disk.moveDurably(draft, target);
      }
    } catch (IOException e) {
      throw Disk.failure("copy", source, e);
    } finally {
      Disk.delete(draft);
    }
  }
}
