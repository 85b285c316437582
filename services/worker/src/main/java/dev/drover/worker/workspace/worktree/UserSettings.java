package dev.drover.worker.workspace.worktree;

import static java.util.stream.Collectors.joining;

import dev.drover.platform.disk.FileNames;
import dev.drover.worker.workspace.git.Git;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The git settings that hold in a user's repository, and the share of them that a session gets. */
public final class UserSettings {
  /** These run no program, name no file and hold no secret. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          """
          user\\.(name|email) | (author|committer)\\.(name|email) | i18n\\.\\w+encoding
          | core\\.(autocrlf|eol|safecrlf|whitespace|quotepath|commentchar|sparsecheckout(cone)?)
          | pull\\.(rebase|ff) | merge\\.(ff|conflictstyle) | rebase\\.auto(squash|stash)
          | push\\.(default|autosetupremote) | submodule\\..*\\.active
          | remote\\.origin\\.(promisor|partialclonefilter)""",
          Pattern.COMMENTS);

  private static final Pattern FORMAT =
      Pattern.compile("core\\.repositoryformatversion|extensions\\.objectformat");

  /** These say where the user's own files are. What an include holds is listed beside it. */
  private static final Pattern LAYOUT =
      Pattern.compile("core\\.(bare|worktree)|include(if)?\\..*|lfs\\.storage");

  private record Setting(String scope, String key, String value) {
    /** It is the repository's, and not the user's or the system's. */
    boolean isLocal() {
      return scope.equals("local") || isOfWorktree();
    }

    boolean isOfWorktree() {
      return scope.equals("worktree");
    }
  }

  private final List<Setting> settings;

  private UserSettings(List<Setting> settings) {
    this.settings = settings;
  }

  static UserSettings of(Git git) {
    List<String> fields = FileNames.split(git.bytes("config", "--list", "--show-scope", "-z"));
    List<Setting> settings = new ArrayList<>();
    for (int i = 0; i + 1 < fields.size(); i += 2) {
      String[] pair = fields.get(i + 1).split("\n", 2);
      settings.add(new Setting(fields.get(i), pair[0], pair.length > 1 ? pair[1] : "true"));
    }
    return new UserSettings(settings);
  }

  Optional<String> get(String key) {
    return settings.stream()
        .filter(setting -> setting.key().equals(key))
        .map(Setting::value)
        .reduce((earlier, later) -> later);
  }

  /** Whether the repository may lack objects, which a remote has promised. */
  boolean isPartial() {
    return settings.stream()
        .anyMatch(
            setting -> setting.key().matches("remote\\..*\\.promisor|extensions\\.partialclone"));
  }

  /** The text of a config file that says how objects are stored. */
  String format() {
    return text(setting -> setting.isLocal() && FORMAT.matcher(setting.key()).matches());
  }

  /** The text of a config file that a sandbox may see. */
  String harmless() {
    return text(setting -> HARMLESS.matcher(setting.key()).matches());
  }

  /** The text of a config file for a copy that is not sandboxed, and has only these refs. */
  String forCopyWith(Collection<String> refs) {
    return text(
        setting -> {
          String key = setting.key();
          if (setting.isOfWorktree()) {
            return false;
          }
          if (key.matches("branch\\..+\\..+")) {
            return refs.contains(
                "refs/heads/" + key.substring(key.indexOf('.') + 1, key.lastIndexOf('.')));
          }
          return setting.isLocal()
              ? !LAYOUT.matcher(key).matches()
              : HARMLESS.matcher(key).matches();
        });
  }

  /** The text of that copy's {@code config.worktree}, which other worktrees do not share. */
  String ofWorktree() {
    return text(setting -> setting.isOfWorktree() && !LAYOUT.matcher(setting.key()).matches());
  }

  /** One setting, as a config file has it. */
  public static String line(String key, String value) {
    int first = key.indexOf('.');
    int last = key.lastIndexOf('.');
    String section =
        key.substring(0, first)
            + (first == last ? "" : " " + quote(key.substring(first + 1, last)));
    return "[%s]\n\t%s = %s\n".formatted(section, key.substring(last + 1), quote(value));
  }

  /** In the way of C, which git reads in settings and in lists of paths. */
  public static String quote(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + '"';
  }

  private String text(Predicate<Setting> wanted) {
    return settings.stream()
        .filter(setting -> setting.key().contains("."))
        .filter(wanted)
        .map(setting -> line(setting.key(), setting.value()))
        .collect(joining());
  }
}
