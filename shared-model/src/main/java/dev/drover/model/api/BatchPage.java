package dev.drover.model.api;

import java.util.List;

/**
 * Batches without their items, newest first.
 *
 * @param more older ones follow this page
 */
public record BatchPage(List<BatchView> batches, boolean more) {}
