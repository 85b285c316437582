package dev.drover.modules.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.agent.internal.NativeTranscript;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import dev.drover.model.event.ImportedTurn;
import dev.drover.model.event.TurnStatus;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A plain CLI's log of one conversation: a JSON object on each line, appended as it goes on. */
public final class NativeLog {
  private static final int MAX_LINE_BYTES = 64 << 20;
  private static final int HEAD_LINES = 200;
  private static final Pattern MAJOR = Pattern.compile("(\\d{1,9})\\.\\d.*");

  private final Path file;
  private final String cli;
  private final List<Integer> damaged = new ArrayList<>();
  private boolean endsInMidLine;

  /**
   * @param cli its name for people
   */
  public NativeLog(Path file, String cli) {
    this.file = file;
    this.cli = cli;
  }

  /** Gives the first records to the reader, until it returns false. */
  public void skim(Predicate<ObjectNode> reader) {
    scan(HEAD_LINES, OutputStream.nullOutputStream(), UnaryOperator.identity(), reader);
  }

  /**
   * Gives each whole record to the reader, and writes it to the copy with an LF. A record that
   * {@code forCopy} leaves equal keeps its bytes.
   */
  public void read(
      OutputStream copy, UnaryOperator<ObjectNode> forCopy, Consumer<ObjectNode> reader) {
    scan(
        Integer.MAX_VALUE,
        copy,
        forCopy,
        record -> {
          reader.accept(record);
          return true;
        });
  }

  /**
   * Writes what the filter makes of each whole record. No record keeps its bytes, which another
   * parser could read otherwise.
   */
  public void rewrite(OutputStream copy, Function<ObjectNode, Optional<ObjectNode>> filter) {
    read(
        OutputStream.nullOutputStream(),
        UnaryOperator.identity(),
        record -> filter.apply(record).ifPresent(kept -> writeLine(copy, kept)));
  }

  /** Throws unless the version's first number is at most {@code newestMajor}. */
  public void checkVersion(String version, int newestMajor) {
    Matcher parts = MAJOR.matcher(version);
    if (!parts.matches() || Integer.parseInt(parts.group(1)) > newestMajor) {
      throw refusal(
          "it is from %s '%s', and Drover knows the files of versions up to %d.x. Upgrade Drover"
              .formatted(cli, Text.oneLine(version, 40), newestMajor));
    }
  }

  /**
   * Comes after {@link #read}.
   *
   * @param version absent if no record had one
   */
  public NativeTranscript transcript(@Nullable String version, List<TurnDraft> drafts) {
    if (version == null) {
      throw refusal(
          damaged.isEmpty()
              ? "no record in it names a version of %s. It is empty so far, or in a format that Drover does not know"
                  .formatted(cli)
              : "line %d is not a JSON object in UTF-8, as %s writes them"
                  .formatted(damaged.get(0), cli));
    }
    if (drafts.isEmpty()) {
      throw refusal("Drover finds no prompt in it, as %s %s wrote it".formatted(cli, version));
    }
    List<ImportedTurn> turns = drafts.stream().map(TurnDraft::build).toList();
    List<String> caveats = new ArrayList<>();
    if (!damaged.isEmpty()) {
      caveats.add(
          "The conversation's file has damaged lines, which are left out: %d, from line %d on."
              .formatted(damaged.size(), damaged.get(0)));
    }
    if (endsInMidLine || turns.get(turns.size() - 1).status() == TurnStatus.INTERRUPTED) {
      caveats.add(
          "The conversation ends in the middle of a %s. If %s is still working, what it adds from now on is left out."
              .formatted(endsInMidLine ? "line" : "turn", cli));
    }
    return new NativeTranscript(version, turns, caveats);
  }

  /** {@code clause} says why the log cannot be imported. */
  public DroverException refusal(String clause) {
    return ErrorCode.INVALID_REQUEST.exception("Cannot import %s: %s.".formatted(file, clause));
  }

  /** The record's own time, or that of the log's last change. */
  public Instant timeOf(JsonNode record) {
    try {
      return OffsetDateTime.parse(record.path("timestamp").asText()).toInstant();
    } catch (DateTimeParseException e) {
      return Instant.ofEpochMilli(file.toFile().lastModified());
    }
  }

  private void scan(
      int maxLines,
      OutputStream copy,
      UnaryOperator<ObjectNode> forCopy,
      Predicate<ObjectNode> reader) {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      ByteArrayOutputStream line = new ByteArrayOutputStream();
      boolean goesOn = true;
      for (int number = 1; goesOn && number <= maxLines; number++) {
        boolean isWhole = nextLine(in, line, number);
        byte[] text = trimmed(line);
        ObjectNode record = text.length == 0 ? null : parse(text, number, isWhole);
        if (record != null) {
          ObjectNode copied = forCopy.apply(record);
          copy.write(copied.equals(record) ? text : Json.bytes(copied));
          copy.write('\n');
        }
        goesOn = (record == null || reader.test(record)) && isWhole;
      }
    } catch (IOException e) {
      throw NativeFiles.unreadable(file, e);
    }
  }

  private static void writeLine(OutputStream copy, ObjectNode record) {
    try {
      copy.write(Json.bytes(record));
      copy.write('\n');
    } catch (IOException e) {
      throw ErrorCode.DISK_ERROR.exception(
          "Cannot write a copy of the conversation. Check the free space.", e);
    }
  }

  /** False if the file ends before the line does. */
  private boolean nextLine(InputStream in, ByteArrayOutputStream line, int number)
      throws IOException {
    line.reset();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        return false;
      }
      if (line.size() == MAX_LINE_BYTES) {
        throw refusal("line %d is over %d MiB".formatted(number, MAX_LINE_BYTES >> 20));
      }
      line.write(next);
    }
    return true;
  }

  /** Without the byte order mark and the CR that an editor may have added. */
  private static byte[] trimmed(ByteArrayOutputStream line) {
    return line.toString(UTF_8).replaceFirst("^\\uFEFF", "").strip().getBytes(UTF_8);
  }

  private @Nullable ObjectNode parse(byte[] text, int number, boolean isWhole) {
    try {
      return Json.parseObject(text);
    } catch (MalformedJsonException e) {
      if (isWhole) {
        damaged.add(number);
      } else {
        endsInMidLine = true;
      }
      return null;
    }
  }
}
