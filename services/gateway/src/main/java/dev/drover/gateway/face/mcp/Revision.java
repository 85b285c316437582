package dev.drover.gateway.face.mcp;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The revisions of MCP that Drover speaks, the latest first. */
enum Revision {
  JULY_2026("2026-07-28"),
  NOVEMBER_2025("2025-11-25"),
  JUNE_2025("2025-06-18"),
  MARCH_2025("2025-03-26");

  final String date;

  Revision(String date) {
    this.date = date;
  }

  static Optional<Revision> of(String date) {
    return Stream.of(values()).filter(each -> each.date.equals(date)).findFirst();
  }

  static List<String> dates() {
    return Stream.of(values()).map(each -> each.date).toList();
  }

  /** What {@code initialize} agrees on: the client's wish, or else the last revision to have it. */
  static Revision agreedFor(String wanted) {
    return of(wanted).filter(Revision::hasHandshake).orElse(NOVEMBER_2025);
  }

  /** Whether a client begins with {@code initialize}. If not, each request describes itself. */
  boolean hasHandshake() {
    return compareTo(NOVEMBER_2025) >= 0;
  }
}
