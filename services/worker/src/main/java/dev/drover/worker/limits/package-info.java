/**
 * Holds each session to its limits on memory, processes and disk. One thread watches all sessions
 * through {@code /proc}, and others measure disks and kill. Where the worker has been given a
 * cgroup, the kernel also enforces the limits between two looks.
 */
package dev.drover.worker.limits;
