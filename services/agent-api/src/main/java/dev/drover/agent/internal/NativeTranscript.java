package dev.drover.agent.internal;

import dev.drover.model.event.ImportedTurn;
import java.util.List;

/**
 * What a conversation's log says.
 *
 * @param version of the CLI that wrote it last
 * @param turns oldest first; never empty
 * @param caveats sentences for the user, on what of the log was left out
 */
public record NativeTranscript(String version, List<ImportedTurn> turns, List<String> caveats) {}
