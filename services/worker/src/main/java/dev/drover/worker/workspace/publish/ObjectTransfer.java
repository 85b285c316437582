package dev.drover.worker.workspace.publish;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import com.google.common.collect.ObjectArrays;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.git.Git;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes objects from a workspace's own repository to the user's, as data. The workspace's git makes
 * a pack in the agent's sandbox, and the user's git checks it. Neither opens the other repository.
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
