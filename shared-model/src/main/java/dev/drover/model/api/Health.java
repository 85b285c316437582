package dev.drover.model.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of a gateway. It is healthy if {@code problems} is empty. */
public record Health(String gateway, List<Trouble> problems, @Nullable History history) {
  /**
   * @deprecated Use the constructor that takes every component.
   */
  @Deprecated
  public Health(String gateway, List<Trouble> problems) {
    this(gateway, problems, null);
  }

  /**
   * How far the log is sealed into the blob store.
   *
   * @param reason why the log is not being sealed
   * @param unsealedRecords records after the partitions' latest cuts, which a new gateway must read
   * @param sealedBytes what the history takes in the blob store
   */
  public record History(
      boolean sealing, @Nullable String reason, long unsealedRecords, long sealedBytes) {}

  /** {@code code} is stable, and {@code detail} has the cause and the fix. */
  public record Trouble(String code, String detail) {}
}
