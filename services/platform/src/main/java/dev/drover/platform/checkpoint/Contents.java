package dev.drover.platform.checkpoint;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.CheckpointId;
import dev.drover.platform.checkpoint.Manifest.Area;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The part of a manifest that format 2 adds.
 *
 * @param base absent if the workspace did not begin as a repository
 * @param checkouts the commits whose files a restore writes first. The listings hold what differs.
 * @param currentBase the commit at which the work now branches from its target
 * @param autoCrlf git's {@code core.autocrlf} is on, so a diff converts line ends
 * @param listings for each area, its entries as lines of JSON, a directory before what it holds
 */
public record Contents(
    @Nullable Base base,
    List<Base.Checkout> checkouts,
    @Nullable String currentBase,
    boolean autoCrlf,
    Map<Area, Content> listings,
    Generation generation) {
  /**
   * The packs that a run of checkpoints shares. None of them uses a pack of an earlier generation.
   *
   * @param after the last checkpoint before the run, which begins each pack's name
   * @param packs how many there are so far
   * @param bytes how much they hold before compression, in use or not
   */
  public record Generation(CheckpointId after, int packs, long bytes) {
    private static final int MAX_PACKS = 512;
    private static final long SPARE_BYTES = 64 << 20;

    public static Generation after(@Nullable CheckpointId last) {
      return new Generation(requireNonNullElse(last, new CheckpointId(0, 0)), 0, 0);
    }

    /**
     * Whether a restore may have to fetch many small packs, or mostly bytes that it does not use.
     */
    public boolean isWornOut(long bytesInUse) {
      return packs > MAX_PACKS + bytesInUse / Packer.PACK_BYTES
          || bytes > 2 * bytesInUse + SPARE_BYTES;
    }
  }
}
