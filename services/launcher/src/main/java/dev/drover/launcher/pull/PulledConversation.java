package dev.drover.launcher.pull;

import static java.util.Objects.requireNonNull;

import dev.drover.agent.internal.NativeCli;
import dev.drover.agent.internal.NativeConversation;
import dev.drover.launcher.local.Scratch;
import dev.drover.launcher.local.ShellWords;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Text;
import dev.drover.model.api.SessionWork;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.internal.ErrorCode;
import dev.drover.modules.common.NativeFiles;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.LineLimit;
import dev.drover.worker.workspace.copy.ConversationFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One conversation's files, made ready for a plain CLI in the user's directory. Only what that CLI
 * knows as a file of this conversation is taken.
 *
 * <p>The copy has an id of its own, which is the same for each pull into one directory. A worker
 * may share the user's home, and would take any file with the session's id for the session's.
 */
final class PulledConversation implements AutoCloseable {
  private static final long MAX_BYTES = 1L << 30;
  private static final int FRESH_CHARS = 12;
  private static final int EARLY_CHARS = 4;
  private static final int UUID_SECOND_GROUP_AT = 9;
  private static final int UUID_VERSION_AT = 14;

  private final NativeCli cli;
  private final String id;
  private final Path directory;
  private final Scratch scratch;

  /** The new content of each place. */
  private final Map<Path, Path> files;

  private final Path log;

  private PulledConversation(
      NativeCli cli, String id, Path directory, Scratch scratch, Map<Path, Path> files, Path log) {
    this.cli = cli;
    this.id = id;
    this.directory = directory;
    this.scratch = scratch;
    this.files = files;
    this.log = log;
  }

  /** Changes nothing of the user's. */
  static PulledConversation receive(
      SessionWork work, Checkout checkout, WorkSource source, List<NativeCli> clis) {
    SessionWork.AgentMemory memory = requireNonNull(work.conversation());
    Path directory = directoryIn(checkout, work.subdirectory());
    String id = idOfCopy(memory.id(), directory);
    Manifest.Rename rename = new Manifest.Rename(memory.id(), id);
    Scratch scratch = Scratch.create();
    try {
      Path zip = scratch.newPath();
      source.download(memory.archive(), zip);
      Map<String, Path> saved = Archives.unpack(zip, MAX_BYTES, Archives.MAX_ENTRIES, scratch);
      for (NativeCli cli : clis) {
        Map<Path, Path> files = new TreeMap<>();
        saved.forEach(
            (path, file) ->
                cli.placeOf(path, memory.id(), directory)
                    .flatMap(known -> cli.placeOf(path.replace(memory.id(), id), id, directory))
                    .ifPresent(
                        place ->
                            files.put(
                                place,
                                relocated(file, memory.directory(), directory, rename, scratch))));
        // Side files lie in a folder beside the log.
        Optional<Path> log =
            files.keySet().stream()
                .min(Comparator.comparingInt(Path::getNameCount))
                .filter(place -> String.valueOf(place.getFileName()).contains(id));
        if (log.isPresent()) {
          files.put(log.get(), adopted(cli, requireNonNull(files.get(log.get())), scratch));
          return new PulledConversation(cli, id, directory, scratch, files, log.get());
        }
      }
      throw ErrorCode.UNSUPPORTED_FEATURE.exception(
          "Drover can resume a conversation only in %s, and that of '%s' is none of theirs. Leave --resume out."
              .formatted(
                  clis.stream().map(cli -> cli.agent().id()).collect(Collectors.joining(" or ")),
                  Text.oneLine(memory.agent(), 64)));
    } catch (RuntimeException e) {
      scratch.close();
      throw e;
    }
  }

  /** Where the CLI must run. */
  Path directory() {
    return directory;
  }

  List<String> command() {
    return cli.resumeCommand(id);
  }

  /** Refuses to write through a link, or over turns that the user has taken here. */
  void checkReplaceable(SyncRefs refs) {
    for (Path place : files.keySet()) {
      Optional<Path> obstacle =
          Links.obstacleTo(cli.stateDirectory(), place)
              .or(
                  () ->
                      Disk.attributes(place)
                          .filter(found -> !found.isRegularFile())
                          .map(found -> place));
      if (obstacle.isPresent()) {
        throw ErrorCode.CONFLICT.exception(
            "The conversation is not written, as %s is a link or is in its way. Move that, or leave --resume out."
                .formatted(Names.of(obstacle.get())));
      }
    }
    if (Files.exists(log)
        && !isContinuedBy(log, newLog())
        && hasOwnTurns(refs.turns().orElse(""))) {
      throw ErrorCode.CONFLICT.exception(
          "This conversation has gone on here, with turns that the session lacks, so it is not replaced. Go on with it as it is (%s), leave --resume out, or move %s away."
              .formatted(ShellWords.line(command()), Names.of(log)));
    }
  }

  /** The working files have been written. The log goes last, as it names the others. */
  void write(SyncRefs refs) {
    if (!Files.isDirectory(directory) || !Links.followed(directory).equals(directory)) {
      throw ErrorCode.CONFLICT.exception(
          "The agent worked in %s, which is no directory of this checkout."
              .formatted(Names.of(directory)));
    }
    checkReplaceable(refs);
    String mark = markOf(turnsIn(newLog()).orElse(List.of()));
    files.keySet().stream().sorted(Comparator.comparing(log::equals)).forEach(this::write);
    refs.setTurns(mark);
  }

  @Override
  public void close() {
    scratch.close();
  }

  private void write(Path place) {
    Path draft = place.resolveSibling("." + Ids.random());
    try (InputStream in = Files.newInputStream(requireNonNull(files.get(place)))) {
      Links.makeWayTo(Disk.privateDirectory(cli.stateDirectory()), place);
      Disk.writeAtomically(draft, new byte[0], true);
      try (OutputStream out = Files.newOutputStream(draft)) {
        in.transferTo(out);
      }
      Disk.moveDurably(draft, place);
    } catch (IOException e) {
      throw Disk.failure("write", place, e);
    } finally {
      Disk.delete(draft);
    }
  }

  private Path newLog() {
    return requireNonNull(files.get(log));
  }

  /**
   * A CLI also adds records when it is only opened, so turns are compared and not bytes. Those that
   * an earlier pull brought are the session's, even if it has since been rewound.
   */
  private boolean hasOwnTurns(String earlierMark) {
    Optional<List<ImportedTurn>> here = turnsIn(log);
    if (here.isEmpty()) {
      return true;
    }
    List<ImportedTurn> sessions = turnsIn(newLog()).orElse(List.of());
    return !markOf(here.get()).equals(earlierMark)
        && !here.get().stream()
            .allMatch(turn -> sessions.stream().anyMatch(other -> holds(other, turn)));
  }

  private static boolean holds(ImportedTurn whole, ImportedTurn part) {
    return whole.startedAt().equals(part.startedAt())
        && whole.steps().size() >= part.steps().size();
  }

  private String markOf(List<ImportedTurn> turns) {
    return Ids.digest(
        id,
        turns.stream()
            .map(turn -> turn.startedAt() + " " + turn.steps().size())
            .collect(Collectors.joining("\n")));
  }

  /** Empty if the CLI's module cannot read the file. */
  private Optional<List<ImportedTurn>> turnsIn(Path file) {
    try {
      return Optional.of(
          cli.read(
                  new NativeConversation(id, file, Instant.EPOCH, ""),
                  OutputStream.nullOutputStream())
              .turns());
    } catch (DroverException unreadable) {
      return Optional.empty();
    }
  }

  private static boolean isContinuedBy(Path file, Path longer) {
    try {
      long first = Files.mismatch(file, longer);
      return first < 0 || first == Files.size(file);
    } catch (IOException e) {
      throw Disk.failure("read", file, e);
    }
  }

  /**
   * It keeps the form of the original, so that a UUID stays one, and also differs near its start,
   * which is what users type. A UUID of version 7 starts with its time, which moves by 66 s at
   * most.
   */
  static String idOfCopy(String original, Path directory) {
    String fresh = Ids.digest(original, directory.toString());
    StringBuilder copy =
        new StringBuilder(original.substring(0, Math.max(0, original.length() - FRESH_CHARS)))
            .append(fresh, 0, FRESH_CHARS);
    if (original.matches(NativeFiles.UUID)) {
      int start = original.charAt(UUID_VERSION_AT) == '7' ? UUID_SECOND_GROUP_AT : 0;
      copy.replace(start, start + EARLY_CHARS, fresh.substring(fresh.length() - EARLY_CHARS));
    }
    return copy.toString();
  }

  private static Path directoryIn(Checkout checkout, String subdirectory) {
    if (subdirectory.isEmpty()) {
      return checkout.top();
    }
    if (Stream.of(subdirectory.split("/", -1))
        .anyMatch(name -> GitsOwnFiles.fold(name).matches("(?s)\\.{0,2}|\\.git|.*\\p{Cc}.*"))) {
      throw Intake.refusal(
          "its agent's directory is not in the repository: " + Names.of(subdirectory));
    }
    return checkout.resolve(subdirectory);
  }

  private static Path relocated(
      Path saved, String from, Path to, Manifest.Rename rename, Scratch scratch) {
    Path file = scratch.newPath();
    try {
      ConversationFiles.relocate(saved, file, from, to.toString(), rename);
      return file;
    } catch (IOException e) {
      throw Disk.failure("write", file, e);
    }
  }

  /** Without the worker's provider, and without the permissions that the agent had there. */
  private static Path adopted(NativeCli cli, Path log, Scratch scratch) {
    Path copy = scratch.newPath();
    try (InputStream in = Files.newInputStream(log);
        OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy))) {
      if (LineLimit.isExceededIn(in)) {
        throw ErrorCode.TOO_LARGE.exception(
            "The conversation has a line of over %d MiB. Leave --resume out."
                .formatted(LineLimit.MAX_BYTES >> 20));
      }
      cli.adopt(log, out);
      return copy;
    } catch (IOException e) {
      throw Disk.failure("write", copy, e);
    }
  }
}
