package dev.drover.worker.workspace.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.SessionId;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A merge's conflicts, as text that an agent can resolve with no command. Every marker names the
 * session, so no other line of a repository is taken for one. A conflict that can have no markers,
 * as in a binary or a deleted file, gets a <em>choice file</em> beside it that has them.
 */
final class Conflicts {
  private static final String CHOICE_SUFFIX = ".drover-conflict";
  private static final Pattern CHOICE =
      Pattern.compile("\\s*(?:take (\\d{6} \\p{XDigit}{40,64})|delete) \\(.*");

  private final Checkout checkout;
  private final SessionId session;

  Conflicts(Checkout checkout) {
    this(checkout, checkout.session);
  }

  /** A fork's files can have markers that name its original. */
  Conflicts(Checkout checkout, SessionId session) {
    this.checkout = checkout;
    this.session = session;
  }

  String ourLabel() {
    return "this session (" + session + ")";
  }

  /** {@code side} names what is merged in, such as {@code origin/main}. */
  String labelOf(String side) {
    return side + " (" + session + ")";
  }

  /** Gives a choice file to each conflict in the index that git has left without markers. */
  void addChoiceFiles(String side) {
    Set<String> marked = Set.copyOf(marked(checkout.writeFiles()));
    Map<String, Map<String, String>> versions = new TreeMap<>();
    for (String entry : checkout.unmerged()) {
      String[] fields = entry.split("[ \t]", 4);
      if (!marked.contains(fields[3]) && !fields[2].equals("1")) {
        versions
            .computeIfAbsent(placeOf(fields[3], side), path -> new HashMap<>())
            .put(fields[2], fields[0] + " " + fields[1]);
      }
    }
    List<String> entries = new ArrayList<>();
    versions.forEach(
        (path, stages) -> {
          byte[] text = choiceText(side, stages.get("2"), stages.get("3")).getBytes(UTF_8);
          String blob = checkout.git.withInput(text).run("hash-object", "-w", "--stdin");
          entries.add("100644 " + blob + "\t" + path + CHOICE_SUFFIX);
        });
    // In the index, so that no rule ignores one, and so that aborting the merge removes it.
    checkout.enter(entries);
    checkout
        .git
        .withInput(FileNames.join(versions.keySet().stream().map(p -> p + CHOICE_SUFFIX).toList()))
        .run("checkout-index", "--force", "--index", "-z", "--stdin");
  }

  /**
   * Git sets a file aside as {@code <path>~<label>} if the other side has a directory there. An
   * older git still lists the conflict under the directory's name.
   */
  private String placeOf(String path, String side) {
    return Stream.of(ourLabel(), labelOf(side))
        .map(label -> path + "~" + label.replace('/', '_'))
        .filter(
            aside ->
                Files.exists(
                    FileNames.resolve(checkout.git.directory(), aside), LinkOption.NOFOLLOW_LINKS))
        .findFirst()
        .orElse(path);
  }

  /** The tree's files that have a marker, and its choice files that still offer both versions. */
  List<String> unresolvedIn(String tree) {
    return Stream.concat(
            marked(tree).stream(),
            choiceFilesIn(tree).stream()
                .filter(file -> choicesIn(file).size() > 1)
                .map(Checkout.Change::path))
        .distinct()
        .sorted()
        .toList();
  }

  /** The tree as its choice files say, and without them. */
  String withChoicesMade(String tree) {
    List<String> entries = new ArrayList<>();
    for (Checkout.Change file : choiceFilesIn(tree)) {
      String path = file.path().substring(0, file.path().length() - CHOICE_SUFFIX.length());
      entries.add(Checkout.removal(file.path(), tree));
      for (Matcher choice : choicesIn(file)) {
        String version = choice.group(1);
        entries.add(version == null ? Checkout.removal(path, tree) : version + "\t" + path);
      }
    }
    return entries.isEmpty() ? tree : checkout.edited(tree, entries);
  }

  private List<String> marked(String tree) {
    String marker = "-G^(<{3,}|>{3,}) .*\\(" + session + "\\)";
    return checkout.changesIn(tree, "--text", marker).stream().map(Checkout.Change::path).toList();
  }

  private List<Checkout.Change> choiceFilesIn(String tree) {
    return checkout.changesIn(tree, "--diff-filter=A").stream()
        .filter(file -> file.path().endsWith(CHOICE_SUFFIX) && file.mode().startsWith("100"))
        .toList();
  }

  private List<Matcher> choicesIn(Checkout.Change file) {
    return checkout
        .git
        .run("cat-file", "blob", file.id())
        .lines()
        .map(CHOICE::matcher)
        .filter(Matcher::matches)
        .toList();
  }

  private String choiceText(String side, @Nullable String ours, @Nullable String theirs) {
    return """
        The file of this name without "%s" has a conflict that markers cannot show:
        it is binary, or one side has deleted or moved it. Resolve the conflict below in its place.
        Leave one of the two lines to choose that side, or neither to keep the file as it now is.
        Drover then carries out the choice, and removes this file. Do not commit it.

        <<<<<<< %s
        %s
        =======
        %s
        >>>>>>> %s
        """
        .formatted(
            CHOICE_SUFFIX,
            ourLabel(),
            choiceOf(ours, "this session"),
            choiceOf(theirs, side),
            labelOf(side));
  }

  private static String choiceOf(@Nullable String version, String side) {
    return version == null
        ? "delete (%s has no such file)".formatted(side)
        : "take %s (the file as %s has it)".formatted(version, side);
  }
}
