package dev.drover.worker.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.json.Json;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.disk.Disk;
import java.io.IOException;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where an agent keeps one conversation: in the files under its state paths that have the
 * conversation's id in their path. So neither other conversations nor credentials are taken.
 *
 * @param paths relative to the agent's home
 * @param others those of the session's agents that rest
 */
public record ConversationFiles(
    List<String> paths, @Nullable String id, List<ConversationFiles> others) {
  public ConversationFiles(List<String> paths, @Nullable String id) {
    this(paths, id, List.of());
  }

  public static final ConversationFiles NONE = new ConversationFiles(List.of(), null);

  /** A shorter id would be found in the names of other conversations. */
  private static final int SHORTEST_ID = 16;

  private static final int MAX_DEPTH = 8;

  static final int PIECE_BYTES = 1 << 16;

  public ConversationFiles withId(@Nullable String latest) {
    return new ConversationFiles(paths, latest, others);
  }

  /** Whether the conversation should have files in the home, and has none. */
  public boolean isMissingIn(Path home) {
    return id != null && !paths.isEmpty() && ownFilesIn(home).isEmpty();
  }

  /** Relative to the home, and with those of the others. */
  public List<String> filesIn(Path home) {
    return Stream.concat(Stream.of(this), others.stream())
        .flatMap(each -> each.ownFilesIn(home).stream())
        .distinct()
        .toList();
  }

  private List<String> ownFilesIn(Path home) {
    List<String> found = new ArrayList<>();
    if (id != null && id.length() >= SHORTEST_ID) {
      paths.stream()
          .filter(path -> Files.isDirectory(home.resolve(path)))
          .forEach(path -> collect(home, path, id, MAX_DEPTH, found));
    }
    return found;
  }

  /** Some agents name a folder after the workspace, with dashes for what a name cannot hold. */
  public static String relocate(String path, String from, String to) {
    for (String unfit : List.of("[^A-Za-z0-9]", "[/\\\\:]")) {
      String name = from.replaceAll(unfit, "-");
      if (name.length() > 1 && path.contains(name)) {
        return path.replace(name, to.replaceAll(unfit, "-"));
      }
    }
    return path;
  }

  /**
   * Some agents resume only a conversation whose records name the current directory. Only JSON
   * strings that are a path in it change, as a model's API may have signed the prose. The file is
   * read in pieces, so a line may have any length.
   *
   * @param rename changes the conversation's id too, wherever it stands
   */
  public static void relocate(
      Path file, Path rewritten, String from, String to, Manifest.@Nullable Rename rename)
      throws IOException {
    String oldDirectory = openedString(from);
    String newDirectory = openedString(to);
    String oldId = rename == null ? "" : rename.from();
    String newId = rename == null ? "" : rename.to();
    Pattern old =
        Pattern.compile(
            "(?<!\\\\)("
                + Pattern.quote(oldDirectory)
                + ")(?=[\"/])"
                + (oldId.isEmpty() ? "" : "|" + Pattern.quote(oldId)));
    int longestMatch = Math.max(oldDirectory.length() + 1, oldId.length());
    // In Latin-1, every byte comes out as it went in.
    try (InputStream in = Files.newInputStream(file);
        Writer out = Files.newBufferedWriter(rewritten, ISO_8859_1)) {
      String text = "";
      int written = 0;
      for (boolean isLast = false; !isLast; ) {
        byte[] piece = in.readNBytes(PIECE_BYTES);
        isLast = piece.length < PIECE_BYTES;
        // The pattern looks one character back.
        int dropped = Math.max(0, written - 1);
        text = text.substring(dropped) + new String(piece, ISO_8859_1);
        written -= dropped;
        // A match that begins after this may go on in the next piece.
        int decided = isLast ? text.length() : text.length() - longestMatch;
        Matcher found = old.matcher(text);
        while (found.find(written) && found.start() < decided) {
          out.append(text, written, found.start());
          out.append(found.group(1) == null ? newId : newDirectory);
          written = found.end();
        }
        if (written < decided) {
          out.append(text, written, decided);
          written = decided;
        }
      }
    }
  }

  /** The bytes of a JSON string, without its closing quote. */
  private static String openedString(String text) {
    return new String(Json.bytes(text), ISO_8859_1).replaceFirst("\"$", "");
  }

  private static void collect(Path home, String folder, String id, int depth, List<String> found) {
    for (Path child : Disk.children(home.resolve(folder))) {
      String path = folder + "/" + child.getFileName();
      if (depth > 0 && Files.isDirectory(child, NOFOLLOW_LINKS)) {
        collect(home, path, id, depth - 1, found);
      } else if (path.contains(id) && Files.isRegularFile(child, NOFOLLOW_LINKS)) {
        found.add(path);
      }
    }
  }
}
