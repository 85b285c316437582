package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.drover.model.event.Blob;

/**
 * Asks for a session that goes on from a conversation of an agent's plain CLI.
 *
 * @param session its settings, with no prompt. The workspace is a clone or scratch.
 * @param conversation the conversation's id in that CLI
 * @param archive an upload: a zip file, whose {@code import.json} is an {@code ImportManifest}
 * @param again makes another session, if the earlier sessions of this conversation have stopped or
 *     lack its latest turns
 */
public record NewImport(
    @JsonUnwrapped NewSession session,
    String conversation,
    Blob archive,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean again) {}
