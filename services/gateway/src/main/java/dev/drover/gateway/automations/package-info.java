/**
 * Automations: their definitions, their firings by a schedule or a delivery, and the running of
 * those. It lives on the event loop, and works out filters, templates and schedules off it.
 */
@NullMarked
package dev.drover.gateway.automations;

import org.jspecify.annotations.NullMarked;
