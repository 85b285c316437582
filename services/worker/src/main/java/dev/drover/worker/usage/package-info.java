/**
 * Reads what a call of a model has spent from the reply, as its bytes pass the egress proxy.
 * Nothing here blocks or has a thread of its own.
 */
package dev.drover.worker.usage;
