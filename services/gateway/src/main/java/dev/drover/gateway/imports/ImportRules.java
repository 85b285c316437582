package dev.drover.gateway.imports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.api.NewImport;
import dev.drover.model.api.NewSession;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.internal.Records;
import dev.drover.platform.diff.ObjectIds;
import dev.drover.platform.members.WorkerReport;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an import may hold. All of it comes from a member, and none of it is trusted. Pure. */
final class ImportRules {
  /** A shorter id would be found in the names of other conversations' files. */
  private static final Pattern CONVERSATION = Pattern.compile("[A-Za-z0-9][\\w-]{15,63}");

  private static final Pattern NOT_IN_A_BRANCH =
      Pattern.compile("[~^?*\\[\\\\]|\\.\\.|@\\{|//|(^|/)\\.|^/|[./]$|\\.lock(/|$)|^(@|HEAD)$");

  /** Some file systems ignore case, dots and spaces at a name's end, and invisible characters. */
  private static final Pattern GIT_DIRECTORY = Pattern.compile("(?i)(\\.git|git~1)[. ]*");

  private static final Set<String> TOOL_ENDINGS = Set.of("succeeded", "failed", "denied");
  private static final int MAX_NAME_BYTES = 255;
  private static final int MAX_PATH_BYTES = 2048;

  private ImportRules() {}

  static void checkConversation(String id) {
    if (!CONVERSATION.matcher(id).matches()) {
      throw Problem.invalid("'conversation' must be 16 to 64 letters, digits, '_' or '-'.");
    }
  }

  static void checkRequest(NewImport asked) {
    checkConversation(asked.conversation());
    Fields.checkUpload("archive", asked.archive());
    NewSession session = asked.session();
    if (session.prompt() != null || !session.attachments().isEmpty()) {
      throw Problem.invalid("An import takes no prompt. Send one to the session that it gives.");
    }
    if (session.workspace() != null && session.workspace().path() != null) {
      throw Problem.invalid(
          "An import's workspace is a clone or scratch, as its files are never written over a directory.");
    }
  }

  /** The manifest, with every time between 1970 and now. */
  static ImportManifest checked(ImportManifest manifest, Instant now) {
    if (manifest.files().size() + manifest.deleted().size() + manifest.memory().size()
        > ImportManifest.MAX_FILES) {
      throw tooLarge("An import takes at most %d files.".formatted(ImportManifest.MAX_FILES));
    }
    if (manifest.turns().isEmpty() || manifest.turns().size() > ImportManifest.MAX_TURNS) {
      throw Problem.invalid("An import takes 1 to %d turns.".formatted(ImportManifest.MAX_TURNS));
    }
    Fields.checkArgument("directory", manifest.directory());
    Optional.ofNullable(manifest.subdirectory()).ifPresent(ImportRules::checkPath);
    Optional.ofNullable(manifest.git()).ifPresent(ImportRules::check);
    manifest.deleted().forEach(ImportRules::checkPath);
    checkFiles(manifest.files());
    checkFiles(
        manifest.memory().stream()
            .map(path -> new ImportManifest.File(path, false, null))
            .toList());
    return Records.with(
        manifest, "turns", manifest.turns().stream().map(turn -> checked(turn, now)).toList());
  }

  /** Throws unless a session with these settings can begin with what the manifest lists. */
  static void checkFits(
      ImportManifest manifest,
      String conversation,
      Settings settings,
      WorkerReport.AgentOffer agent,
      MemoryPaths importable) {
    if (!settings.turns()) {
      throw ErrorCode.UNSUPPORTED_FEATURE.exception(
          "Agent '%s' has no turns, so it cannot go on from a conversation.".formatted(agent.id()));
    }
    boolean hasBase = manifest.git() != null && manifest.git().base() != null;
    if (hasBase != (settings.workspace().kind() == Workspace.Kind.CLONE)) {
      throw Problem.invalid("The archive of a clone names a 'git.base', and that of scratch none.");
    }
    for (String path : manifest.memory()) {
      if (!importable.allows(path, conversation)
          || agent.cli().state().stream().noneMatch(folder -> path.startsWith(folder + "/"))) {
        throw Problem.invalid(
            "The archive's '%s' is not a file in which agent '%s' keeps this conversation, or is not one that can be imported."
                .formatted(Text.oneLine(path, 200), agent.id()));
      }
    }
  }

  static DroverException tooLarge(String limit) {
    return ErrorCode.TOO_LARGE.exception(limit + " Push your commits, or ignore large files.");
  }

  private static void check(ImportManifest.Git git) {
    if (Stream.of(git.base(), git.head()).anyMatch(id -> id != null && !ObjectIds.isFull(id))
        || (git.base() != null && git.head() == null)) {
      throw Problem.invalid("'git.base' and 'git.head' must be the full ids of commits.");
    }
    Fields.checkRef("git.branch", git.branch());
    if (git.branch() != null && NOT_IN_A_BRANCH.matcher(git.branch()).find()) {
      throw Problem.invalid("'git.branch' must be a name that git takes for a branch.");
    }
  }

  private static void checkFiles(List<ImportManifest.File> files) {
    Set<String> paths = new HashSet<>();
    for (ImportManifest.File file : files) {
      checkPath(file.path());
      Fields.checkArgument("link", file.link());
      if (!paths.add(file.path()) || "".equals(file.link())) {
        throw refusal(file.path(), "is listed twice, or is a link to nothing");
      }
    }
    for (String path : paths) {
      for (int slash = path.indexOf('/'); slash >= 0; slash = path.indexOf('/', slash + 1)) {
        if (paths.contains(path.substring(0, slash))) {
          throw refusal(path, "lies under a file or a link");
        }
      }
    }
  }

  private static void checkPath(String path) {
    if (path.getBytes(UTF_8).length > MAX_PATH_BYTES) {
      throw refusal(path, "is too long");
    }
    for (String name : path.split("/", -1)) {
      if (name.isEmpty()
          || name.equals(".")
          || name.equals("..")
          || name.indexOf('\0') >= 0
          || !UTF_8.newEncoder().canEncode(name)
          || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
        throw refusal(path, "is not a plain, relative path");
      }
      if (GIT_DIRECTORY.matcher(name.replaceAll("\\p{Cf}", "")).matches()) {
        throw refusal(path, "is in a git directory. Commits go in the bundle");
      }
    }
  }

  private static ImportedTurn checked(ImportedTurn turn, Instant now) {
    if (turn.chars() > ImportedTurn.MAX_CHARS) {
      throw ErrorCode.TOO_LARGE.exception(
          "An imported turn takes at most %d characters.".formatted(ImportedTurn.MAX_CHARS));
    }
    if (turn.steps().stream()
        .anyMatch(step -> step.status() != null && !TOOL_ENDINGS.contains(step.status()))) {
      throw Problem.invalid("A step's 'status' is succeeded, failed or denied.");
    }
    Instant start = within(Instant.EPOCH, turn.startedAt(), now);
    return new ImportedTurn(
        turn.prompt(),
        start,
        within(start, turn.endedAt(), now),
        turn.status(),
        turn.error(),
        turn.steps());
  }

  /** A day is allowed for the member's clock, so that a repeat gives the same times. */
  private static Instant within(Instant earliest, Instant time, Instant now) {
    Instant latest = now.plus(Duration.ofDays(1));
    return Collections.max(List.of(earliest, Collections.min(List.of(time, latest))))
        .truncatedTo(ChronoUnit.MILLIS);
  }

  private static DroverException refusal(String path, String why) {
    return Problem.invalid("The archive's '%s' %s.".formatted(Text.oneLine(path, 200), why));
  }
}
