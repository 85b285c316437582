package dev.drover.model.api;

import java.util.List;

/**
 * The caller's sessions of one native conversation.
 *
 * @param imports the one with the latest turns first
 */
public record ImportList(List<ImportView> imports) {}
