package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import dev.drover.agent.Profile;
import dev.drover.model.json.Json;
import dev.drover.model.json.MalformedJsonException;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.agents.Credential;
import dev.drover.worker.egress.HeldSecret;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A home directory that Drover keeps for an agent, beside a ledger of what Drover put there. The
 * agent can write to it, so no link in it is ever followed. For one thread at a time.
 */
final class PrivateHome {
  /** A credential as it was put there. */
  private record Placed(String hash, @Nullable Instant setAt, Instant changedAt) {}

  private record Ledger(Set<String> files, Map<String, Placed> credentials) {}

  private final Path root;
  private final Path home;

  PrivateHome(Path root) {
    this.root = root;
    this.home = root.resolve("home");
  }

  Path path() {
    return home;
  }

  /**
   * The variables with this as their HOME. Unless it is {@code linked} to the user's home, those
   * that would lead out of it are dropped.
   */
  Map<String, String> variables(Map<String, String> variables, boolean linked) {
    Map<String, String> moved = new HashMap<>(variables);
    moved.keySet().removeIf(name -> !linked && name.matches("XDG_.*|TMPDIR|SSH_AUTH_SOCK"));
    moved.put("HOME", home.toString());
    return moved;
  }

  /** Whether its owner's sessions no longer enter the home that their project once shared. */
  boolean replacesShared() {
    return Files.exists(replacesSharedFile());
  }

  void replaceShared() {
    if (!replacesShared()) {
      Disk.writeAtomically(replacesSharedFile(), new byte[0], false);
    }
  }

  /** Replaces a link or a file that is in the way. */
  static void makeReal(Path directory) {
    if (!Files.isDirectory(directory, NOFOLLOW_LINKS)) {
      Disk.delete(directory);
      Disk.privateDirectory(directory);
    }
  }

  /** The credentials that the agent's CLI has rewritten since they were put there. */
  List<Credential> refreshed(Profile profile) {
    Map<String, Placed> placed = ledger().credentials();
    return profile.credentials().stream()
        .filter(placed::containsKey)
        .filter(this::isOwnFile)
        .flatMap(path -> Credential.read(home, path).stream())
        // After a crash, the ledger may not yet know that a file was disguised.
        .filter(
            found ->
                !new String(found.content(), UTF_8)
                    .contains(HeldSecret.placeholderFor(found.path())))
        .filter(
            found ->
                found.isWhole()
                    && !found.hash().equals(requireNonNull(placed.get(found.path())).hash()))
        .map(found -> after(requireNonNull(placed.get(found.path())), found))
        .toList();
  }

  /**
   * Makes these the only files of Drover's in it. Collect what was {@link #refreshed} first.
   *
   * @param users the user's home, if all else in it is to be seen here too
   */
  void populate(
      Profile profile,
      Map<String, byte[]> files,
      List<Credential> credentials,
      HomeOverlay.@Nullable Base users) {
    Disk.privateDirectory(home);
    Ledger before = ledger();
    Map<String, byte[]> requirement = new HashMap<>(files);
    // The user's own credentials are linked, so that both see a refresh at once.
    credentials.stream()
        .filter(credential -> users == null || credential.setAt() != null)
        .forEach(credential -> requirement.put(credential.path(), credential.content()));
    Stream.of(
            before.files().stream(),
            before.credentials().keySet().stream(),
            credentials.stream().map(Credential::path))
        .flatMap(paths -> paths)
        .filter(path -> !requirement.containsKey(path))
        .forEach(this::remove);
    requirement.forEach(this::write);
    if (users == null) {
      profile.state().stream()
          .flatMap(state -> HomeOverlay.parentsOf(state + "/").stream())
          .map(home::resolve)
          .filter(Files::isSymbolicLink)
          .forEach(Disk::delete);
    } else {
      new HomeOverlay(home, users, profile).link();
    }
    // Last: after a crash, an old credential must not pass for a refresh of a new one.
    record(
        before,
        new Ledger(
            files.keySet(),
            credentials.stream()
                .collect(
                    Collectors.toMap(
                        Credential::path,
                        placed -> new Placed(placed.hash(), placed.setAt(), placed.changedAt())))));
  }

  /** Writes those of these files that it lacks. They are the agent's from then on. */
  void addMissing(Map<String, String> texts) {
    texts.forEach(
        (path, text) -> {
          if (!isOwnFile(path)) {
            write(path, text.getBytes(UTF_8));
          }
        });
  }

  /** Removes those of the credentials that were put there which pass the test. */
  void withdraw(Predicate<Credential> which) {
    Ledger before = ledger();
    Map<String, Placed> kept = new HashMap<>(before.credentials());
    for (String path : before.credentials().keySet()) {
      if (isOwnFile(path) && Credential.read(home, path).filter(which).isPresent()) {
        remove(path);
        kept.remove(path);
      }
    }
    record(before, new Ledger(before.files(), kept));
  }

  /** Removes the files of the sign-ins that are not among these. */
  void keepOnly(Set<Instant> signIns) {
    Ledger before = ledger();
    Map<String, Placed> kept = new HashMap<>(before.credentials());
    before
        .credentials()
        .forEach(
            (path, placed) -> {
              if (placed.setAt() != null && !signIns.contains(placed.setAt())) {
                remove(path);
                kept.remove(path);
              }
            });
    record(before, new Ledger(before.files(), kept));
  }

  /**
   * It is newer than what it was made from, whatever this machine's clock says, and not from the
   * future.
   */
  private static Credential after(Placed placed, Credential found) {
    Instant changed =
        Collections.max(
            List.of(
                placed.changedAt().plusMillis(1),
                Collections.min(List.of(found.changedAt(), Instant.now()))));
    return new Credential(found.path(), found.content(), placed.setAt(), changed);
  }

  private boolean isOwnFile(String path) {
    return HomeOverlay.parentsOf(path).stream()
            .allMatch(parent -> Files.isDirectory(home.resolve(parent), NOFOLLOW_LINKS))
        && Files.isRegularFile(home.resolve(path), NOFOLLOW_LINKS);
  }

  private void write(String path, byte[] content) {
    Path file = home.resolve(path);
    if (isOwnFile(path)
        && file.toFile().length() == content.length
        && Arrays.equals(Disk.read(file), content)) {
      return;
    }
    HomeOverlay.parentsOf(path).forEach(parent -> makeReal(home.resolve(parent)));
    if (Files.isDirectory(file, NOFOLLOW_LINKS)) {
      Disk.delete(file);
    }
    Disk.writeAtomically(file, content, true);
    file.toFile().setExecutable(content.length > 1 && content[0] == '#' && content[1] == '!');
  }

  /** A directory that this empties goes too. */
  private void remove(String path) {
    if (isOwnFile(path)) {
      Disk.delete(home.resolve(path));
      HomeOverlay.parentsOf(path).stream()
          .sorted(Comparator.reverseOrder())
          .forEach(parent -> home.resolve(parent).toFile().delete());
    }
  }

  private Ledger ledger() {
    try {
      if (Files.exists(ledgerFile())) {
        return Json.read(Disk.read(ledgerFile()), Ledger.class);
      }
    } catch (MalformedJsonException e) {
      LoggerFactory.getLogger(PrivateHome.class)
          .warn("{} is damaged, and is written anew", ledgerFile());
    }
    return new Ledger(Set.of(), Map.of());
  }

  private void record(Ledger before, Ledger now) {
    if (!now.equals(before)) {
      Disk.writeAtomically(ledgerFile(), Json.bytes(now), true);
    }
  }

  private Path ledgerFile() {
    return root.resolve("placed.json");
  }

  private Path replacesSharedFile() {
    return root.resolve("replaces-shared");
  }
}
