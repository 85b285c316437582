package dev.drover.model.api;

import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An agent that can be installed.
 *
 * @param origin {@code bundled} if the workers know it themselves, else {@code remote}
 * @param install the command that installs it, if Drover can
 * @param launch the command that runs a remote entry
 * @param approval what an install of a remote entry must send as {@code approve}, to show that the
 *     user saw both commands
 */
public record RegistryEntry(
    String id,
    String label,
    @Nullable String description,
    @Nullable String homepage,
    List<String> tags,
    @Schema(values = {"bundled", "remote"}) String origin,
    boolean ready,
    @Nullable String install,
    @Nullable String launch,
    @Nullable String approval) {
  public static final String BUNDLED = "bundled";
  public static final String REMOTE = "remote";
}
