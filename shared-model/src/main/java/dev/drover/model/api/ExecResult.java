package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * How a command in a session's workspace has ended.
 *
 * @param exitCode 128 plus the signal's number if a signal ended it
 * @param stdout its first MiB, with U+FFFD for what is not UTF-8
 * @param stderr its first MiB
 * @param truncated it printed more than that
 * @param timedOut it was ended for running past its timeout
 */
public record ExecResult(
    int exitCode,
    String stdout,
    String stderr,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean truncated,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean timedOut) {}
