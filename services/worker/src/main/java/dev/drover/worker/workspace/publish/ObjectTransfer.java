package dev.drover.worker.workspace.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.ObjectArrays;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes objects between a workspace's own repository and the user's, as data. The workspace's git
 * makes or reads a pack in the agent's sandbox, and the user's git checks what it gets. Neither
 * opens the other repository.
 */
final class ObjectTransfer {
  private final Git workspace;
  private final Git user;

  ObjectTransfer(Git workspace, Git user) {
    this.workspace = workspace;
    this.user = user;
  }

  /**
   * Sends the trees and commits with all that they need, LFS content too. {@code bases} may spare
   * some of it, and {@code temporary} is an empty directory.
   */
  void send(List<String> tips, List<String> bases, Path temporary) {
    List<String> revisions = new ArrayList<>(tips);
    for (String base : bases) {
      if (userHas(base)) {
        revisions.addAll(List.of("^" + base, "^" + base + "^{tree}"));
      }
    }
    LfsContent lfs = new LfsContent(workspace);
    List<LfsContent.File> files =
        lfs.filesIn(revisions.get(0), revisions.subList(1, revisions.size()));
    if (!files.isEmpty()) {
      lfs.copy(files, new LfsContent(user).storage());
    }
    if (!tips.stream().allMatch(this::userHas)) {
      Path pack = temporary.resolve("pack");
      workspace
          .withInput((String.join("\n", revisions) + "\n").getBytes(UTF_8))
          .runInto(pack, "pack-objects", "--quiet", "--revs", "--stdout");
      takeIn(user, pack, "--strict");
    }
  }

  /** Gives the workspace a commit of the user's. It has the history of the {@code known} ones. */
  void receive(String commit, List<String> known, LocalCopy copy) {
    if (workspace.commitOf(commit).isPresent()) {
      return;
    }
    String revisions =
        Stream.concat(Stream.of(commit), known.stream().filter(this::userHas))
            .collect(Collectors.joining("\n^", "", "\n"));
    // The user's git writes only where no sandbox can have put a link.
    Path pack = Disk.emptyDirectory(copy.standIn()).resolve("pack");
    try {
      user.withInput(revisions.getBytes(UTF_8))
          .runInto(pack, "pack-objects", "--quiet", "--revs", "--stdout");
      workspace.runFrom(
          Files.move(pack, copy.emptyTemporary().resolve("pack")), "index-pack", "--stdin");
    } catch (IOException e) {
      throw Disk.failure("move", pack, e);
    } finally {
      Disk.delete(copy.standIn());
    }
  }

  private boolean userHas(String object) {
    return user.ask("cat-file", "-e", object).isPresent();
  }

  /** Git does not see a pack until its index exists, and writes none for a malformed pack. */
  static void takeIn(Git receiver, Path pack, String... options) {
    Path target = receiver.pathOf("objects/pack").resolve("pack-" + Ids.random() + ".pack");
    try (InputStream in = Files.newInputStream(pack, NOFOLLOW_LINKS)) {
      Files.copy(in, target);
      receiver.run(
          ObjectArrays.concat(
              new String[] {"index-pack", target.toString()}, options, String.class));
    } catch (IOException e) {
      Disk.delete(target);
      throw Disk.failure("write", target, e);
    } catch (DroverException e) {
      Disk.delete(target);
      throw e;
    }
  }
}
