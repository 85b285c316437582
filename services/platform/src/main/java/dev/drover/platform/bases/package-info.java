/**
 * The files that clones begin with, kept in the blob store so that a restore needs no remote. Every
 * method blocks, and any thread or process may call one beside any other.
 */
@NullMarked
package dev.drover.platform.bases;

import org.jspecify.annotations.NullMarked;
