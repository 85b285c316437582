package dev.drover.gateway.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.DroverException;
import dev.drover.model.Durations;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.Project;
import dev.drover.model.event.AgentChoice;
import dev.drover.model.event.Blob;
import dev.drover.model.event.Recovery;
import dev.drover.model.event.Verify;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.GitUrls;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.disk.PathGlob;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the fields that several kinds of request have. Each method throws a {@link
 * DroverException} that names the field.
 */
public final class Fields {
  /** Past a monthly limit. */
  private static final Duration LONGEST_WAIT = Duration.ofDays(35);

  private static final int MAX_FALLBACKS = 10;
  private static final int MAX_GLOBS = 50;
  private static final Duration LONGEST_CHECK = Duration.ofHours(24);
  private static final int MAX_NAME_CHARS = 200;
  private static final int MAX_PATH_CHARS = 4096;
  private static final int MAX_LABELS = 64;
  private static final Pattern ABSOLUTE =
      Pattern.compile("(/|~/|~$|[A-Za-z]:[\\\\/]|\\\\\\\\)[^\\x00\\p{Cs}]*");

  private static final Pattern REF = Pattern.compile("(?!-)[^\\s\\p{Cc}:]+");

  private static final Pattern PATH_PART = Pattern.compile("(?!\\.\\.?$)[^\\p{Cc}\\\\:/]{1,100}");

  private Fields() {}

  public static void checkWorkspace(Workspace workspace) {
    checkPath(workspace.path());
    shortText("credential", workspace.credential());
    String url = workspace.url();
    if (url != null && GitUrls.hasLogin(url)) {
      throw Problem.invalid(
          "A URL is stored in the log, so it cannot hold a login. Name a 'credential' of the workers instead.");
    }
    if (url != null && !GitUrls.isWellFormed(url)) {
      throw Problem.invalid("'url' must be " + GitUrls.FORMS + ".");
    }
    checkRef("ref", workspace.ref());
    checkArgument("setup", workspace.setup());
  }

  public static void checkRef(String field, @Nullable String ref) {
    if (ref != null && (ref.length() > MAX_NAME_CHARS || !REF.matcher(ref).matches())) {
      throw Problem.invalid(
          "'" + field + "' must be a name that git takes: no space or ':', and no '-' in front.");
    }
  }

  /** Text that a worker passes to a program. */
  public static void checkArgument(String field, @Nullable String text) {
    if (text != null
        && (text.length() > MAX_PATH_CHARS
            || text.indexOf('\0') >= 0
            || !UTF_8.newEncoder().canEncode(text))) {
      throw Problem.invalid(
          "'"
              + field
              + "' has at most "
              + MAX_PATH_CHARS
              + " characters, no NUL, and no half of a surrogate pair.");
    }
  }

  public static int within(String field, int value, int least, int most) {
    if (value < least || value > most) {
      throw Problem.invalid("'%s' must be from %d to %d.".formatted(field, least, most));
    }
    return value;
  }

  public static void checkPath(@Nullable String path) {
    if (path != null && (path.length() > MAX_PATH_CHARS || !ABSOLUTE.matcher(path).matches())) {
      throw Problem.invalid("A path must be a full path on the worker.");
    }
  }

  public static @Nullable String shortText(String field, @Nullable String value) {
    if (value != null && value.length() > MAX_NAME_CHARS) {
      throw Problem.invalid(
          "Text in '" + field + "' has at most " + MAX_NAME_CHARS + " characters.");
    }
    return value;
  }

  public static Map<String, String> labels(String field, Map<String, String> labels) {
    if (labels.size() > MAX_LABELS) {
      throw Problem.invalid("'" + field + "' has at most " + MAX_LABELS + " entries.");
    }
    labels.forEach((key, value) -> Stream.of(key, value).forEach(text -> shortText(field, text)));
    return labels;
  }

  public static @Nullable String sandbox(@Nullable String kind) {
    if (kind != null && !List.of("host", "bubblewrap", "container").contains(kind)) {
      throw Problem.invalid("'sandbox' must be host, bubblewrap or container.");
    }
    return kind;
  }

  public static void checkVariable(String name, String value) {
    if (!name.matches("[A-Za-z_]\\w{0,199}") || value.indexOf('\0') >= 0) {
      throw Problem.invalid(
          "A variable's name is letters, digits and '_', and its value holds no NUL.");
    }
  }

  public static void checkUpload(String field, Blob upload) {
    if (!Blobs.isId(upload.blob()) || upload.bytes() < 0) {
      throw Problem.invalid("In '" + field + "', give what POST /v1/blobs answered.");
    }
    shortText(field, upload.name());
    shortText(field, upload.contentType());
  }

  /** Each is {@code key=value}. */
  public static Map<String, String> pairs(List<String> labels) {
    Map<String, String> pairs = new HashMap<>();
    for (String pair : labels) {
      int equals = pair.indexOf('=');
      if (equals < 0) {
        throw Problem.invalid("'label' must be key=value.");
      }
      pairs.put(pair.substring(0, equals), pair.substring(equals + 1));
    }
    return pairs;
  }

  public static void checkId(String what, String id) {
    if (!Ids.isAgentId(id)) {
      throw Problem.invalid(what + " is up to 64 lower-case letters, digits, '-' and '_'.");
    }
  }

  /** Whether it will do for a skill or an MCP server. */
  public static boolean isName(String name) {
    return name.matches("\\w[\\w-]{0,63}");
  }

  public static void checkSkills(List<Project.Skill> skills) {
    if (skills.stream().map(skill -> skill.name().toLowerCase(Locale.ROOT)).distinct().count()
        < skills.size()) {
      throw Problem.invalid("Two skills have the same name. Rename one.");
    }
    skills.forEach(Fields::check);
  }

  private static void check(Project.Skill skill) {
    Set<String> paths = skill.files().keySet();
    if (!isName(skill.name()) || !paths.contains("SKILL.md")) {
      throw Problem.invalid(
          "The skill '"
              + Text.oneLine(skill.name(), 64)
              + "' needs a name of letters, digits, '-' and '_', and a file SKILL.md.");
    }
    for (String path : paths) {
      if (!Stream.of(path.split("/", -1)).allMatch(PATH_PART.asMatchPredicate())
          || path.length() > 500
          || paths.stream().anyMatch(other -> other.startsWith(path + "/"))) {
        throw Problem.invalid(
            "In the skill '%s', '%s' is no path of a file inside its folder."
                .formatted(skill.name(), Text.oneLine(path, 100)));
      }
    }
  }

  /** Checks its form. Whether its agents can run is a matter for each session. */
  public static void checkRecovery(@Nullable Recovery recovery) {
    if (recovery == null) {
      return;
    }
    Duration wait = recovery.maxWait();
    if (wait != null && (wait.toSeconds() < 1 || wait.compareTo(LONGEST_WAIT) > 0)) {
      throw Problem.invalid(
          "'recovery.wait' must be from 1s to " + Durations.format(LONGEST_WAIT) + ".");
    }
    if (recovery.fallback().size() > MAX_FALLBACKS) {
      throw Problem.invalid("'recovery.fallback' names at most " + MAX_FALLBACKS + " agents.");
    }
    for (AgentChoice choice : recovery.fallback()) {
      if (choice.agent().isBlank() || (choice.model() != null && choice.model().isBlank())) {
        throw Problem.invalid(
            "Each of 'recovery.fallback' names an agent, and may name a model. Neither is empty.");
      }
      shortText("recovery.fallback.agent", choice.agent());
      shortText("recovery.fallback.model", choice.model());
    }
  }

  public static void checkVerify(@Nullable Verify verify) {
    if (verify == null) {
      return;
    }
    if (verify.command().isBlank()) {
      throw Problem.invalid(
          "'verify.command' is empty. Give a command for sh, or leave 'verify' out.");
    }
    checkArgument("verify.command", verify.command());
    if (verify.attemptsOrDefault() < 1 || verify.attemptsOrDefault() > Verify.MAX_ATTEMPTS) {
      throw Problem.invalid("'verify.attempts' must be from 1 to " + Verify.MAX_ATTEMPTS + ".");
    }
    if (verify.timeoutOrDefault().toSeconds() < 1
        || verify.timeoutOrDefault().compareTo(LONGEST_CHECK) > 0) {
      throw Problem.invalid(
          "'verify.timeout' must be from 1s to " + Durations.format(LONGEST_CHECK) + ".");
    }
    if (verify.protect().size() > MAX_GLOBS) {
      throw Problem.invalid("'verify.protect' takes at most " + MAX_GLOBS + " globs.");
    }
    for (String glob : verify.protect()) {
      shortText("verify.protect", glob);
      try {
        PathGlob.of(glob);
      } catch (IllegalArgumentException e) {
        throw Problem.invalid(
            "The glob '%s' of 'verify.protect' %s."
                .formatted(Text.oneLine(glob, 100), e.getMessage()));
      }
    }
  }
}
