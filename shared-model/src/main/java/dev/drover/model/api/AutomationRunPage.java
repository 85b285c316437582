package dev.drover.model.api;

import java.util.List;

/**
 * Some of an automation's runs, newest first.
 *
 * @param total how many there are on all pages
 */
public record AutomationRunPage(List<AutomationRun> runs, int total) {}
