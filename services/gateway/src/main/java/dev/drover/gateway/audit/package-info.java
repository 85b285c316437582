/**
 * Who changed the cluster, and who was refused: the trail in Kafka, and its reading. Entries are
 * made on the event loop. Reading and trimming have threads of their own.
 */
@NullMarked
package dev.drover.gateway.audit;

import org.jspecify.annotations.NullMarked;
