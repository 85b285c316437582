package dev.drover.platform.members;

import dev.drover.model.internal.Bounds;
import dev.drover.model.json.Json;
import java.net.URI;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A record of the members topic.
 *
 * @param incarnation absent from a process's first beat, whose own offset it is
 * @param worker what a worker offers and runs
 * @param url where agents reach a gateway
 * @param formats the names of each {@link Format} that the service knows
 * @param blobStore the id that a gateway or a worker has read from its blob store
 */
public record Heartbeat(
    int v,
    Role role,
    String id,
    @Nullable Long incarnation,
    Status status,
    @Nullable WorkerReport worker,
    @Nullable URI url,
    List<String> formats,
    @Nullable String blobStore) {
  public static final int FORMAT = 1;

  public Heartbeat(
      int v,
      Role role,
      String id,
      @Nullable Long incarnation,
      Status status,
      @Nullable WorkerReport worker) {
    this(v, role, id, incarnation, status, worker, null, List.of(), null);
  }

  /** What the member says of itself. */
  public enum Status {
    LIVE,
    /** It is draining or shutting down, and takes no new work. */
    LEAVING,
    GONE
  }

  /** The record's value. Throws if the other members could not read it. */
  public byte[] encode() {
    Bounds.checkStorable(this);
    return Json.bytes(this);
  }

  String key() {
    return key(role, id);
  }

  static String key(Role role, String id) {
    return role.name().toLowerCase(Locale.ROOT) + "/" + id;
  }
}
