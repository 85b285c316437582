package dev.drover.model.session;

/**
 * A sentence for the agent, on what a person has done.
 *
 * @param told it is in the prompt of a turn that has started
 * @deprecated Internal to Drover.
 */
@Deprecated
public record News(String text, boolean told) {}
