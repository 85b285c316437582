/** Steps into a session and out again, through the Java client. */
@NullMarked
package dev.drover.example.takeover;

import org.jspecify.annotations.NullMarked;
