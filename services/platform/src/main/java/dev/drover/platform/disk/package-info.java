/**
 * Files that survive a crash whole, private directories, and locks. Everything here blocks, so keep
 * it off event loops.
 */
@NullMarked
package dev.drover.platform.disk;

import org.jspecify.annotations.NullMarked;
