package dev.drover.launcher.imports;

import dev.drover.agent.internal.NativeCli;
import dev.drover.agent.internal.NativeConversation;
import dev.drover.agent.internal.NativeTranscript;
import dev.drover.model.api.ImportManifest;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.json.Json;
import dev.drover.platform.disk.Disk;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A native conversation as it was when it was read. Its CLI may go on writing to the original. */
final class LocalConversation {
  /** Leaves room in the manifest for the list of files. */
  private static final long MAX_TRANSCRIPT_BYTES = ImportManifest.MAX_BYTES / 2;

  final NativeCli cli;
  final NativeTranscript transcript;

  /** The latest that an import takes. */
  final List<ImportedTurn> turns;

  /** By saved path, where each file's bytes are. */
  final Map<String, Path> files = new LinkedHashMap<>();

  private final String id;

  LocalConversation(NativeCli cli, NativeConversation conversation, Path temporary) {
    this.cli = cli;
    this.id = conversation.id();
    Path copy = temporary.resolve("conversation");
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(copy))) {
      transcript = cli.read(conversation, out);
    } catch (IOException e) {
      throw Disk.failure("write", copy, e);
    }
    turns = latestOf(transcript.turns());
    files.put(cli.savedPathOf(conversation, conversation.log(), ImportManifest.WORKSPACE), copy);
    cli.sideFilesOf(conversation)
        .forEach(
            file -> files.put(cli.savedPathOf(conversation, file, ImportManifest.WORKSPACE), file));
  }

  String id() {
    return id;
  }

  /** When its last turn ended, as a gateway stores that. */
  Instant until() {
    return turns.get(turns.size() - 1).endedAt().truncatedTo(ChronoUnit.MILLIS);
  }

  private static List<ImportedTurn> latestOf(List<ImportedTurn> all) {
    int first = all.size();
    long bytes = 0;
    while (first > 0 && all.size() - first < ImportManifest.MAX_TURNS) {
      bytes += Json.bytes(all.get(first - 1)).length;
      if (bytes > MAX_TRANSCRIPT_BYTES) {
        break;
      }
      first--;
    }
    return all.subList(first, all.size());
  }
}
