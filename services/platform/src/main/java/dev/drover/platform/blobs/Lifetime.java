package dev.drover.platform.blobs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.model.Ids;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.stream.Stream;

/**
 * How long a session's blob is kept. The blob's name shows it: a short-lived blob has a mark in
 * place of the first half of its hash. So it never shares an object with a blob that an event
 * names, and an earlier release serves and erases it like any other.
 */
public enum Lifetime {
  /** As long as the session's events, which may name it. */
  LASTING(""),

  /** A client has its id, and may fetch it for some hours. */
  HANDED_OUT("0".repeat(31) + "1"),

  /** It is made for one download, and deleted after that. */
  DOWNLOAD("0".repeat(31) + "2");

  /** Leaves a round of retention twelve hours to delete the blob within a day. */
  private static final Duration HANDED_OUT_AGE = Duration.ofHours(12);

  /** For a blob whose gateway died before it could delete it. */
  private static final Duration DOWNLOAD_AGE = Duration.ofHours(1);

  private final String mark;

  Lifetime(String mark) {
    this.mark = mark;
  }

  public static Lifetime ofBlob(String id) {
    return ofName(id.substring(id.indexOf('_') + 1));
  }

  /** {@code name} is the last part of a blob's key. */
  static Lifetime ofName(String name) {
    return Stream.of(HANDED_OUT, DOWNLOAD)
        .filter(lifetime -> name.startsWith(lifetime.mark))
        .findFirst()
        .orElse(LASTING);
  }

  /** Each download gets a name of its own, so that its end deletes nothing that another needs. */
  String nameFor(byte[] sha256) {
    byte[] hash = this == DOWNLOAD ? Ids.sha256().digest(randomBytes()) : sha256;
    return mark + HexFormat.of().formatHex(hash).substring(mark.length());
  }

  boolean isOver(Instant written, Instant now) {
    return this != LASTING
        && written.plus(this == DOWNLOAD ? DOWNLOAD_AGE : HANDED_OUT_AGE).isBefore(now);
  }

  private static byte[] randomBytes() {
    return Ids.random().getBytes(UTF_8);
  }
}
