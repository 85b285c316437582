package dev.drover.worker.workspace.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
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
   * strings that are a path in it change, as a model's API may have signed the prose.
   */
  public static void relocate(
      Path file, Path rewritten, String from, String to, UnaryOperator<String> eachLine)
      throws IOException {
    // In Latin-1, every byte comes out as it went in.
    UnaryOperator<String> opened =
        directory -> new String(Json.bytes(directory), ISO_8859_1).replaceFirst("\"$", "");
    Pattern old = Pattern.compile("(?<!\\\\)" + Pattern.quote(opened.apply(from)) + "(?=[\"/])");
    String now = Matcher.quoteReplacement(opened.apply(to));
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file));
        OutputStream out = new BufferedOutputStream(Files.newOutputStream(rewritten))) {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      for (int next = 0; next >= 0; ) {
        next = in.read();
        if (next >= 0) {
          line.write(next);
        }
        if (next < 0 || next == '\n') {
          out.write(
              old.matcher(eachLine.apply(line.toString(ISO_8859_1)))
                  .replaceAll(now)
                  .getBytes(ISO_8859_1));
          line.reset();
        }
      }
    }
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
