package dev.drover.worker.workspace.clone;

import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.disk.FileNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A submodule as a commit has it.
 *
 * @param name also the path of its git directory, under its parent's {@code modules}
 * @param path in its parent
 * @param url as {@code .gitmodules} has it, and so not yet checked
 */
record Submodule(String name, String path, String url, String commit) {
  private static final Pattern PATH_KEY = Pattern.compile("submodule\\.(.+)\\.path");
  private static final Pattern GITLINK = Pattern.compile("(?s)160000 commit (\\w+)\t(.+)");
  private static final Pattern PATH_PART =
      Pattern.compile("(?i)(?!(\\.|\\.\\.|\\.git)$)[^\\p{Cc}\\\\]+");

  /** Those that {@code git submodule update --init} would check out. */
  static List<Submodule> allIn(ClonedRepository parent, String commit) {
    Map<String, String> settings = parent.settingsIn(commit, ".gitmodules");
    Map<String, String> names = new HashMap<>();
    settings.forEach(
        (key, path) -> {
          Matcher name = PATH_KEY.matcher(key);
          if (name.matches()) {
            names.put(path, name.group(1));
          }
        });
    if (names.isEmpty()) {
      return List.of();
    }
    List<Submodule> submodules = new ArrayList<>();
    for (String entry : FileNames.split(parent.git.bytes("ls-tree", "-r", "-d", "-z", commit))) {
      Matcher link = GITLINK.matcher(entry);
      String name = link.matches() ? names.get(link.group(2)) : null;
      if (name != null && !"none".equals(settings.get("submodule." + name + ".update"))) {
        String url = settings.getOrDefault("submodule." + name + ".url", "");
        submodules.add(new Submodule(checked(name), checked(link.group(2)), url, link.group(1)));
      }
    }
    submodules.forEach(submodule -> submodule.checkApartFrom(submodules));
    return submodules;
  }

  /** Such a name could write another submodule's hooks or settings. */
  private void checkApartFrom(List<Submodule> all) {
    String own = name.toLowerCase(Locale.ROOT);
    if (all.stream()
        .filter(other -> !other.equals(this))
        .anyMatch(other -> (own + "/").startsWith(other.name.toLowerCase(Locale.ROOT) + "/"))) {
      throw refused(name);
    }
  }

  private static String checked(String path) {
    if (!Stream.of(path.split("/", -1)).allMatch(PATH_PART.asMatchPredicate())) {
      throw refused(path);
    }
    return path;
  }

  private static DroverException refused(String name) {
    return ErrorCode.GIT_FAILED.exception(
        "'%s' is not safe as a submodule's name or path. Correct .gitmodules, or clone without submodules."
            .formatted(Text.oneLine(FileNames.display(name), 200)));
  }
}
