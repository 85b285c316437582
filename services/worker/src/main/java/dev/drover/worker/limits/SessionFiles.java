package dev.drover.worker.limits;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where the files are that count towards a session's disk.
 *
 * @param own directories that Drover made for the session, which count in full if they exist
 * @param usersDirectory a directory that was there before the session, of which only growth counts
 * @param growthFile keeps that growth from one epoch to the next
 */
public record SessionFiles(List<Path> own, @Nullable Path usersDirectory, Path growthFile) {
  List<Path> all() {
    return Stream.concat(own.stream(), Stream.ofNullable(usersDirectory)).toList();
  }
}
