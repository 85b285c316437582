package dev.drover.worker.workspace.checkpoint;

import dev.drover.platform.disk.FileNames;
import dev.drover.worker.redact.Secrets;
import dev.drover.worker.workspace.git.Git;
import dev.drover.worker.workspace.git.Repository;
import dev.drover.worker.workspace.worktree.UserSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Rewrites a repository's settings for a checkpoint. Settings can run programs and hold tokens, so
 * only listed ones are kept.
 */
public final class GitSettings {
  private static final Pattern HARMLESS =
      Pattern.compile(
          """
          core\\.(repositoryformatversion|bare|worktree|logallrefupdates|filemode|symlinks|ignorecase
            |precomposeunicode|protectntfs|autocrlf|eol|safecrlf|whitespace|quotepath|commentchar|abbrev
            |excludesfile|attributesfile|sparsecheckout(cone)?|ignorestat|trustctime|checkstat|splitindex|untrackedcache)
          |extensions\\.(objectformat|compatobjectformat|refstorage|worktreeconfig|relativeworktrees|partialclone|preciousobjects)
          |remote\\..+\\.(url|pushurl|fetch|push|mirror|prune|tagopt|promisor|partialclonefilter)
          |branch\\..+\\.(remote|pushremote|merge|rebase|description)
          |submodule\\.(active|recurse|.+\\.(url|active|branch|ignore|shallow))
          |user\\.(name|email) | status\\.\\w+ | index\\.(version|sparse) | feature\\.manyfiles
          |diff\\.(renames|algorithm|ignoresubmodules) | merge\\.(ff|conflictstyle) | rerere\\.enabled
          |rebase\\.(autostash|autosquash|updaterefs) | pull\\.(rebase|ff) | fetch\\.prune
          |push\\.(default|autosetupremote) | init\\.defaultbranch | gc\\.auto | lfs\\.repositoryformatversion
          """,
          Pattern.COMMENTS);

  /** Harmless only with the values that git and git-lfs themselves give them. */
  private static final Pattern HARMLESS_WITH_VALUE =
      Pattern.compile(
          "filter\\.lfs\\.(required=true|(clean|smudge)=git-lfs \\2( --skip)? -- %f|process=git-lfs filter-process( --skip)?)"
              + "|submodule\\.[^=]+\\.update=(none|checkout|rebase|merge)");

  private GitSettings() {}

  /**
   * Empty if git cannot read the file.
   *
   * @param workTree gives the value to keep for {@code core.worktree}, if any
   */
  static Optional<byte[]> harmless(
      Git git, byte[] file, Function<String, Optional<String>> workTree) {
    // The workspace's own repository may be broken, so git must not look for it.
    return new Repository(git.directory(), "/dev/null")
        .fields(git.withInput(file), "config", "--file=-", "--no-includes", "--list", "-z")
        .map(settings -> FileNames.encode(write(settings, workTree)));
  }

  private static String write(List<String> settings, Function<String, Optional<String>> workTree) {
    StringBuilder text = new StringBuilder();
    String section = "";
    for (String setting : settings) {
      String[] parts = setting.split("\n", 2);
      String key = parts[0];
      String given = parts.length == 1 ? "true" : parts[1];
      Optional<String> value =
          key.equals("core.worktree") ? workTree.apply(given) : harmlessValue(key, given);
      if (value.isPresent()) {
        int dot = key.lastIndexOf('.');
        if (!section.equals(key.substring(0, dot))) {
          section = key.substring(0, dot);
          String[] names = section.split("\\.", 2);
          text.append('[')
              .append(names[0])
              .append(names.length == 1 ? "" : " " + UserSettings.quote(names[1]))
              .append("]\n");
        }
        text.append('\t')
            .append(key.substring(dot + 1))
            .append(" = ")
            .append(
                value.get().matches("[\\w./:@+*-]+")
                    ? value.get()
                    : UserSettings.quote(value.get()))
            .append('\n');
      }
    }
    return text.toString();
  }

  /** The value without any login. Empty unless the setting is listed. */
  public static Optional<String> harmlessValue(String key, String value) {
    if (!HARMLESS.matcher(key).matches()
        && !HARMLESS_WITH_VALUE.matcher(key + "=" + value).matches()) {
      return Optional.empty();
    }
    // A URL such as ext::COMMAND names a program. Only an SSH user is no secret.
    return Optional.of(value)
        .filter(url -> !url.matches("(?s)[\\w+.-]+::.*"))
        .map(
            url ->
                url.contains("://") && !url.matches("ssh://[^:/@]*@.*")
                    ? Secrets.withoutLogins(url).replaceFirst("\\?.*", "")
                    : url);
  }
}
