package dev.drover.platform.members;

import dev.drover.model.Incarnation;
import java.net.URI;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The latest incarnation of one service, as one observer sees it.
 *
 * @param url where agents reach a gateway
 * @param formats those that both it and the observer know
 * @param blobStore the id of its blob store, if it has read one
 */
public record Member(
    Role role,
    Incarnation incarnation,
    Presence presence,
    WorkerReport report,
    @Nullable URI url,
    Set<Format> formats,
    @Nullable String blobStore) {
  public Member(
      Role role,
      Incarnation incarnation,
      Presence presence,
      WorkerReport report,
      @Nullable URI url,
      Set<Format> formats) {
    this(role, incarnation, presence, report, url, formats, null);
  }

  public Member(Role role, Incarnation incarnation, Presence presence, WorkerReport report) {
    this(role, incarnation, presence, report, null, Set.of());
  }

  /** How far the member can be relied on. */
  public enum Presence {
    /** Last heard before the observer started: not yet trusted with work, and not yet lost. */
    UNCONFIRMED,
    LIVE,
    LEAVING,
    LOST
  }

  public String id() {
    return incarnation.id();
  }

  public boolean isLive() {
    return presence == Presence.LIVE;
  }

  public boolean knows(Format format) {
    return formats.contains(format);
  }

  /** Whether it is a worker of a release that knows them, and one that keeps its sessions apart. */
  public boolean takesPersonalCredentials() {
    return knows(Format.TEAMS_1) && report().setup().takesPersonal();
  }
}
