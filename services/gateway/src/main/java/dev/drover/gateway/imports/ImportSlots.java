package dev.drover.gateway.imports;

import static java.util.Objects.requireNonNull;

import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.ImportOrigin;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.session.Session;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The sessions that one user has of one native conversation. Their ids are derived from those two
 * and a number, so no index is needed, and imports that race ask for the same id. A deleted session
 * keeps its number for a day. Pure.
 */
final class ImportSlots {
  private static final int COUNT = 32;

  private final List<SessionId> ids;
  private final List<Session> known;

  /**
   * @param known the sessions that have one of the ids, deleted ones too
   */
  ImportSlots(List<SessionId> ids, List<Session> known) {
    this.ids = ids;
    this.known = known;
  }

  static List<SessionId> idsOf(String user, String conversation) {
    return IntStream.range(0, COUNT)
        .mapToObj(n -> SessionId.derivedFrom(Ids.digest("import", user, conversation, "" + n)))
        .toList();
  }

  static ImportOrigin originOf(Session session) {
    return requireNonNull(session.settings().importedFrom());
  }

  /** The one with the latest turns first, and of equals one that has not stopped. */
  List<Session> sessions() {
    return known.stream()
        .filter(session -> session.phase() != Session.Phase.DELETED)
        .sorted(
            Comparator.comparing((Session session) -> originOf(session).until())
                .reversed()
                .thenComparing(Session::hasStopped))
        .toList();
  }

  /** The session that answers an import whose last turn ended at that time, if there is one. */
  Optional<Session> answering(Instant until, boolean again) {
    return sessions().stream()
        .filter(
            session ->
                !again || (!session.hasStopped() && !originOf(session).until().isBefore(until)))
        .findFirst();
  }

  SessionId firstFree() {
    return ids.stream()
        .filter(id -> known.stream().noneMatch(session -> session.id().equals(id)))
        .findFirst()
        .orElseThrow(
            () ->
                ErrorCode.TOO_MANY_SESSIONS.exception(
                    "You have imported this conversation %d times. Delete some of those sessions; they count for a day longer."
                        .formatted(COUNT)));
  }
}
