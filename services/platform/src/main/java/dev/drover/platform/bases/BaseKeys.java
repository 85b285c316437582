package dev.drover.platform.bases;

import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.platform.blobs.Blobs;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where bases are in the blob store. */
final class BaseKeys {
  /** Each repository has a folder here. */
  static final String REPOSITORIES = "bases/";

  /** Added to a file's key, it names the empty object that says that the file is about to go. */
  static final String RETIRED = ".retired";

  private static final Pattern FILE = Pattern.compile("bases/\\w+/([0-9a-f]{64})-\\w+");
  private static final Pattern CLAIM = Pattern.compile("sessions/[^/]+/bases/(\\w+)\\.json");

  private BaseKeys() {}

  static String folderOf(String repository) {
    return REPOSITORIES + repository + "/";
  }

  /** The repository's folder that has the key. */
  static String folderAround(String key) {
    return key.substring(0, key.lastIndexOf('/') + 1);
  }

  /** No key is used twice, so a late deletion never hits a file that was stored again. */
  static String newFile(String repository, String sha256) {
    return folderOf(repository) + sha256 + "-" + Ids.random();
  }

  /** Empty unless the key is a file's. */
  static Optional<String> hashOf(String key) {
    return firstGroup(FILE, key);
  }

  static String indexIn(String folder) {
    return folder + "index.json";
  }

  static String claimsOf(SessionId session) {
    return Blobs.folderOf(session) + "bases/";
  }

  static String claim(SessionId session, String base) {
    return claimsOf(session) + base + ".json";
  }

  /** Empty unless the key is a claim's. */
  static Optional<String> baseOf(String key) {
    return firstGroup(CLAIM, key);
  }

  private static Optional<String> firstGroup(Pattern pattern, String key) {
    return Optional.of(pattern.matcher(key)).filter(Matcher::matches).map(found -> found.group(1));
  }
}
