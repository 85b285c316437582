package dev.drover.model.api;

import java.util.List;

/**
 * The caller's sessions of one native conversation.
 *
 * @param imports the sessions, starting with the one that has the latest turns
 */
public record ImportList(List<ImportView> imports) {}
