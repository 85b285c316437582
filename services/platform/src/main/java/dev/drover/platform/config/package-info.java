/**
 * Reads drover.yaml, files of variables and the Remote Agent server's settings. Reading blocks, and
 * a mistake is reported with its file and line.
 */
@NullMarked
package dev.drover.platform.config;

import org.jspecify.annotations.NullMarked;
