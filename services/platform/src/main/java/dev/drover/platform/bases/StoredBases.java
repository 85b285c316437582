package dev.drover.platform.bases;

import static java.util.Objects.requireNonNull;

import dev.drover.model.DroverException;
import dev.drover.model.SessionId;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.disk.Disk;
import dev.drover.platform.disk.FileNames;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Stores and restores bases. The bases of one repository share the files that they have in common.
 * {@link BaseSweeper} says why that is safe while files are being removed.
 */
public final class StoredBases {
  /**
   * An immutable file of a new workspace.
   *
   * @param repository a digest that stands for the repository that the file came from
   * @param path in the workspace
   */
  public record File(String repository, String path, String sha256) {}

  private final ObjectStore store;

  public StoredBases(ObjectStore store) {
    this.store = store;
  }

  /** Claims the files for the session, uploads those that the store lacks, and returns the id. */
  public String save(SessionId session, Path workspace, List<File> files) {
    Map<String, String> keys = new HashMap<>(usableFilesOf(files));
    Map<String, File> uploads = new HashMap<>();
    List<Claim.Entry> entries = new ArrayList<>();
    for (File file : files) {
      String content = contentName(file.repository(), file.sha256());
      if (!keys.containsKey(content)) {
        String key = BaseKeys.newFile(file.repository(), file.sha256());
        keys.put(content, key);
        uploads.put(key, file);
      }
      entries.add(new Claim.Entry(file.path(), requireNonNull(keys.get(content))));
    }
    Claim claim = new Claim(Claim.FORMAT, entries);
    store.put(BaseKeys.claim(session, claim.id()), Json.bytes(claim));

    // A sweep that has not seen the claim may have retired a file in the meantime.
    Set<String> usable = usableKeysOf(files);
    for (Claim.Entry entry : entries) {
      if (!uploads.containsKey(entry.key()) && !usable.contains(entry.key())) {
        return save(session, workspace, files);
      }
    }
    uploads.forEach((key, file) -> store.copy(FileNames.resolve(workspace, file.path()), key));
    return claim.id();
  }

  /** Writes the base's files into an empty workspace, and returns their paths. */
  public List<String> restore(SessionId session, String base, Path workspace) {
    Claim claim = claimOf(session, base);
    for (Claim.Entry entry : claim.files()) {
      Path file = FileNames.resolve(workspace, entry.path()).normalize();
      if (!file.startsWith(workspace) || !download(entry.key(), file)) {
        throw lost(base);
      }
    }
    return claim.files().stream().map(Claim.Entry::path).toList();
  }

  /** Throws a {@link DroverException} unless the base's files are stored. It does not read them. */
  public void checkIsStored(SessionId session, String base) {
    Claim claim = claimOf(session, base);
    Set<String> missing =
        claim.files().stream().map(Claim.Entry::key).collect(Collectors.toCollection(HashSet::new));
    Set<String> folders = missing.stream().map(BaseKeys::folderAround).collect(Collectors.toSet());
    folders.forEach(folder -> store.list(folder, object -> missing.remove(object.key())));
    if (!missing.isEmpty()) {
      throw lost(base);
    }
  }

  /** Gives a fork its own claim to what the original has claimed. */
  public void inherit(SessionId original, SessionId fork) {
    store.list(
        BaseKeys.claimsOf(original),
        object ->
            BaseKeys.baseOf(object.key())
                .ifPresent(
                    base ->
                        store
                            .read(object.key())
                            .ifPresent(claim -> store.put(BaseKeys.claim(fork, base), claim))));
  }

  /** Leaves a note for other workers on which files make up the repository now. */
  public void putIndex(String repository, byte[] index) {
    store.put(BaseKeys.indexIn(BaseKeys.folderOf(repository)), index);
  }

  public Optional<byte[]> index(String repository) {
    return store.read(BaseKeys.indexIn(BaseKeys.folderOf(repository)));
  }

  /** Writes a file of the repository to {@code target}, if the store has it whole. */
  public boolean download(String repository, String sha256, Path target) {
    return usableKeysIn(repository).stream()
        .filter(key -> BaseKeys.hashOf(key).equals(Optional.of(sha256)))
        .anyMatch(key -> download(key, target));
  }

  private Claim claimOf(SessionId session, String base) {
    Claim claim = Claim.read(store, BaseKeys.claim(session, base)).orElseThrow(() -> lost(base));
    if (claim.v() > Claim.FORMAT) {
      throw ErrorCode.UPGRADE_REQUIRED.exception(
          "Base " + base + " is from a later release of Drover. Upgrade this one.");
    }
    return claim;
  }

  private boolean download(String key, Path target) {
    try (ObjectStore.Fetched fetched = store.fetch(key).orElse(null)) {
      if (fetched == null) {
        return false;
      }
      ImmutableFiles.copy(fetched.file(), target);
    }
    if (BaseKeys.hashOf(key).equals(Optional.of(ImmutableFiles.sha256(target)))) {
      return true;
    }
    Disk.delete(target);
    // So that the next session stores a good copy, and does not rely on this one.
    store.put(key + BaseKeys.RETIRED, new byte[0]);
    return false;
  }

  /** The key of each content that is stored. Of two copies, every worker picks the same. */
  private Map<String, String> usableFilesOf(List<File> files) {
    return usableKeysOf(files).stream()
        .collect(
            Collectors.toMap(
                key -> key.substring(0, key.lastIndexOf('-')), key -> key, (first, next) -> first));
  }

  private static String contentName(String repository, String sha256) {
    return BaseKeys.folderOf(repository) + sha256;
  }

  private SortedSet<String> usableKeysOf(List<File> files) {
    return files.stream()
        .map(File::repository)
        .distinct()
        .flatMap(repository -> usableKeysIn(repository).stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private List<String> usableKeysIn(String repository) {
    Set<String> keys = new TreeSet<>();
    store.list(BaseKeys.folderOf(repository), object -> keys.add(object.key()));
    return keys.stream()
        .filter(key -> BaseKeys.hashOf(key).isPresent() && !keys.contains(key + BaseKeys.RETIRED))
        .toList();
  }

  private DroverException lost(String base) {
    return ErrorCode.CHECKPOINT_DAMAGED.exception(
        "The session's base %s is damaged or missing in %s. Restore the blob store from a backup. A worker that still has the session's files saves them anew with the first turn after its own restart."
            .formatted(base, store));
  }
}
