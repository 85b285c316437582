package dev.drover.platform.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.api.GitLogin;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.secrets.Keyring;
import dev.drover.platform.secrets.Sealed;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One version of a secret. The version is part of the key and readers take the highest, so a late
 * write of an older one replaces nothing, even after compaction.
 *
 * @param plain it may be shown, and is not redacted
 * @param setAt when a user set it, or signed in
 * @param changedAt when its CLI last refreshed it since
 * @param hosts if there are any, it stays outside the sandbox and is sent only to these
 * @param git present if it is a git credential
 */
public record StoredSecret(
    int v,
    Name name,
    boolean plain,
    Instant setAt,
    Instant changedAt,
    Sealed value,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> hosts,
    @Nullable GitLogin git)
    implements Setting {
  public static final int MAX_BYTES = 64 * 1024;
  static final String KIND = "secret/";

  /**
   * Of one with hosts. An earlier release skips this kind, and so cannot hand the value to an
   * agent.
   */
  static final String HELD_KIND = "held-secret/";

  /**
   * Of a personal one, a project's key for an agent, and a git credential. An earlier release skips
   * this kind, and so cannot hand the value to everyone's sessions.
   */
  static final String SCOPED_KIND = "scoped-secret/";

  /**
   * Of a GitHub App's key. An earlier release skips this kind, and so cannot send the key to a
   * remote as a password.
   */
  static final String APP_KIND = "app-secret/";

  private static final Pattern RESERVED = Pattern.compile("(?i)HOME|DROVER_.*");
  private static final Pattern KEY_NAME = Pattern.compile("[A-Z0-9_]*(KEY|TOKEN|SECRET|PASSWORD)");

  static final Comparator<StoredSecret> AGE =
      Comparator.comparing(StoredSecret::setAt).thenComparing(StoredSecret::changedAt);

  /**
   * Whose secret it is, and which.
   *
   * @param label a variable's name, a file's path in the agent's home, or a git credential's name
   * @param owner the user whose sessions alone get it
   * @param git it is a git credential, and belongs to no agent
   */
  public record Name(
      @Nullable String agent,
      @Nullable String project,
      boolean file,
      String label,
      @Nullable String owner,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean git) {
    /** Of an agent for the whole cluster, or of a project. */
    public Name(@Nullable String agent, @Nullable String project, boolean file, String label) {
      this(agent, project, file, label, null, false);
    }

    /** With neither an owner nor a project, it is the cluster's. */
    public static Name ofGitCredential(
        String name, @Nullable String owner, @Nullable String project) {
      return new Name(null, project, false, name, owner, true);
    }

    /** A file of a sign-in. With no owner, it is the cluster's. */
    public static Name ofFile(String agent, String path, @Nullable String owner) {
      return new Name(agent, null, true, path, owner, false);
    }

    /** Whether it is this owner's for the agent or, with no owner, the cluster's. */
    public boolean belongsTo(String agentId, @Nullable String user) {
      return agentId.equals(agent) && project == null && Objects.equals(user, owner);
    }

    public String id() {
      String kind =
          owner == null && !git
              ? String.valueOf(file)
              : file + " " + git + " " + requireNonNullElse(owner, "");
      return "k_"
          + Ids.digest(requireNonNullElse(agent, ""), requireNonNullElse(project, ""), kind, label);
    }

    /** Whether it is personal, a project's key for an agent, or a git credential. */
    public boolean scoped() {
      return owner != null || git || (agent != null && project != null);
    }
  }

  public StoredSecret {
    setAt = setAt.truncatedTo(ChronoUnit.MILLIS);
    changedAt = changedAt.truncatedTo(ChronoUnit.MILLIS);
  }

  /**
   * A new value, which is later than any that {@code known} has, whatever the clocks say. No other
   * secret there has its {@code setAt}, as a refreshed file finds its sign-in by that.
   */
  public static StoredSecret of(
      Name name, boolean plain, byte[] content, Keyring keys, StoredSettings known) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    Instant at =
        known.secret(name).map(old -> old.setAt().plusMillis(1)).filter(now::isBefore).orElse(now);
    Set<Instant> taken =
        known.all(StoredSecret.class).map(StoredSecret::setAt).collect(Collectors.toSet());
    while (taken.contains(at)) {
      at = at.plusMillis(1);
    }
    return new StoredSecret(
        FORMAT, name, plain, at, at, keys.seal(content, name.id()), List.of(), null);
  }

  /** Other content for the same sign-in, sealed with the primary key. */
  public StoredSecret with(byte[] content, Instant changed, Keyring keys) {
    return new StoredSecret(
        FORMAT, name, plain, setAt, changed, keys.seal(content, name.id()), hosts, git);
  }

  public StoredSecret withHosts(List<String> only) {
    return new StoredSecret(v, name, plain, setAt, changedAt, value, only, git);
  }

  public StoredSecret withGit(@Nullable GitLogin login) {
    return new StoredSecret(v, name, plain, setAt, changedAt, value, hosts, login);
  }

  public Optional<byte[]> open(Keyring keys) {
    return keys.open(value, name.id());
  }

  /** No variable of such a name can redirect a CLI, as a base URL would, or load code into it. */
  public static boolean namesAKey(String variable) {
    return KEY_NAME.matcher(variable).matches();
  }

  /** Throws a {@link DroverException} unless a user may set this variable. */
  public static void checkVariable(String name, String value) {
    if (RESERVED.matcher(name).matches()) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "HOME and the DROVER_ variables are Drover's to set.");
    }
    if (value.isBlank()) {
      throw ErrorCode.INVALID_REQUEST.exception(
          "The value is empty. To remove a variable, use --unset.");
    }
    if (value.getBytes(UTF_8).length > MAX_BYTES) {
      throw ErrorCode.TOO_LARGE.exception("A secret takes at most " + MAX_BYTES + " bytes.");
    }
  }

  @Override
  public String key() {
    return kind() + name.id() + "/" + setAt.toEpochMilli() + "-" + changedAt.toEpochMilli();
  }

  boolean holdsAppKey() {
    return git != null && git.app() != null;
  }

  private String kind() {
    if (holdsAppKey()) {
      return APP_KIND;
    }
    return name.scoped() ? SCOPED_KIND : hosts.isEmpty() ? KIND : HELD_KIND;
  }
}
