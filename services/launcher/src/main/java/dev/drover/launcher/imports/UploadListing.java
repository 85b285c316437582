package dev.drover.launcher.imports;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.Text;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Tells the user what an import would upload, and what it would not. */
final class UploadListing {
  private static final int MAX_LINES_EACH = 50;

  private final LocalConversation conversation;
  private final LocalWork work;
  private final Workspace workspace;
  private final boolean isWhole;
  private final List<String> lines = new ArrayList<>();

  /**
   * @param isWhole no list is cut short
   */
  UploadListing(
      LocalConversation conversation, LocalWork work, Workspace workspace, boolean isWhole) {
    this.conversation = conversation;
    this.work = work;
    this.workspace = workspace;
    this.isWhole = isWhole;
  }

  List<String> lines() {
    lines.clear();
    addConversation();
    addHistory();
    add(
        "%s of %s: %s, %s"
            .formatted(
                work.history() == null ? "Files" : "Uncommitted work",
                work.root(),
                count(work.changes().size(), "path"),
                sizeOf(work.bytes())),
        work.changes().stream()
            .map(
                change ->
                    "%-9s %s"
                        .formatted(change.kind().name().toLowerCase(Locale.ROOT), change.path()))
            .toList());
    add(
        "Not uploaded: ignored files, hooks, git's settings, other branches and the stash"
            + (work.leftOut().isEmpty() ? "" : ", nor"),
        work.leftOut().entrySet().stream()
            .map(left -> "%s (%s)".formatted(FileNames.display(left.getKey()), left.getValue()))
            .toList());
    addCaveats();
    return lines.stream().map(line -> Text.printable(line).replace("\n", "\\n")).toList();
  }

  private void addConversation() {
    lines.add(
        "Conversation %s of %s %s: %s, in %s of %s. It holds all that the agent has read."
            .formatted(
                conversation.id(),
                conversation.cli.agent().label(),
                conversation.transcript.version(),
                count(conversation.transcript.turns().size(), "turn"),
                count(conversation.files.size(), "file"),
                sizeOf(
                    conversation.files.values().stream()
                        .mapToLong(file -> file.toFile().length())
                        .sum())));
  }

  private void addHistory() {
    LocalHistory history = work.history();
    if (history == null) {
      return;
    }
    Origin origin = history.origin();
    add(
        "%s of %s, %s: %s, %s"
            .formatted(
                origin == null ? "All commits" : "Unpushed commits",
                requireNonNullElse(history.branch(), "the detached HEAD"),
                origin == null
                    ? "with no origin for workers to clone"
                    : "on a clone of " + origin.url(),
                count(history.commits(), "commit"),
                sizeOf(history.bundle() == null ? 0 : history.bundle().toFile().length())),
        history.subjects());
  }

  private void addCaveats() {
    lines.addAll(conversation.transcript.caveats());
    if (conversation.turns.size() < conversation.transcript.turns().size()) {
      lines.add(
          "The session will show only the last %d turns. The agent's memory is whole."
              .formatted(conversation.turns.size()));
    }
    if (work.subdirectory() != null) {
      lines.add(
          "The agent will start at the top of the repository, and be told of %s."
              .formatted(work.subdirectory()));
    }
    if (work.history() != null
        && Files.exists(work.root().resolve(".gitmodules"))
        && !workspace.submodules()) {
      lines.add("Submodules will be empty. With an origin, --submodules fetches them.");
    }
    if (work.usesLfs()) {
      lines.add(
          workspace.lfs()
              ? "The LFS content of unpushed commits is not uploaded. Push it first."
              : "Committed LFS files will be pointers. With an origin, --lfs fetches them.");
    }
  }

  private void add(String heading, List<String> items) {
    int shown = isWhole ? items.size() : Math.min(items.size(), MAX_LINES_EACH);
    lines.add(heading);
    items.subList(0, shown).forEach(item -> lines.add("  " + item));
    if (shown < items.size()) {
      lines.add("  and more, which --dry-run lists");
    }
  }

  private static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private static String sizeOf(long bytes) {
    return bytes < 10 << 20 ? (bytes + 1023) / 1024 + " KiB" : (bytes >> 20) + " MiB";
  }
}
