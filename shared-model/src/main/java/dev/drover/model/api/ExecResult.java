package dev.drover.model.api;

import com.fasterxml.jackson.annotation.JsonInclude;

/**
 * How a command in a session's workspace has ended.
 *
 * @param exitCode the exit code, or 128 plus the signal's number if a signal ended the command
 * @param stdout the first MiB of stdout. Bytes that are not UTF-8 become U+FFFD.
 * @param stderr the first MiB of stderr
 * @param truncated the command printed more than that
 * @param timedOut the command was ended because it ran past its timeout
 */
public record ExecResult(
    int exitCode,
    String stdout,
    String stderr,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean truncated,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean timedOut) {}
