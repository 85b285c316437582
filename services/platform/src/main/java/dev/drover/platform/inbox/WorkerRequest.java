package dev.drover.platform.inbox;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.Incarnation;
import dev.drover.model.SessionId;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.Publication;
import dev.drover.model.api.RunningRequest;
import dev.drover.model.event.Failure;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.model.event.RewindScope;
import dev.drover.model.event.RewoundMemory;
import dev.drover.model.event.Settings;
import dev.drover.model.event.Workspace;
import dev.drover.model.json.Json;
import dev.drover.model.session.Edit;
import dev.drover.platform.blobs.Lifetime;
import dev.drover.platform.capabilities.ProbeResult;
import dev.drover.platform.secrets.Sealed;
import dev.drover.platform.settings.SessionOwner;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of a worker's inbox that belongs to no epoch. Its key is its id.
 *
 * @param incarnation the run of the worker that it is for
 * @param watch present if the gateway wants to hear of a {@link WorkspaceRequest}'s progress
 */
public record WorkerRequest(int v, long incarnation, String id, Task task, @Nullable Watch watch) {
  public static final int FORMAT = 1;
  private static final String KEY = "q_";

  public static WorkerRequest of(Incarnation worker, Task task) {
    return of(worker, "", task);
  }

  /** With a tag in its id, by which others can pick out its reply. */
  public static WorkerRequest of(Incarnation worker, String tag, Task task) {
    return new WorkerRequest(FORMAT, worker.rank(), KEY + tag + Ids.random(), task, null);
  }

  public WorkerRequest watched(Watch how) {
    return new WorkerRequest(v, incarnation, id, task, how);
  }

  public static boolean isKey(@Nullable String key) {
    return isKey(key, "");
  }

  public static boolean isKey(@Nullable String key, String tag) {
    return key != null && key.startsWith(KEY + tag);
  }

  /**
   * Asks for a {@link Reply} with its progress twice a second. The gateway repeats a watched
   * request for as long as it waits, and the worker runs it once.
   *
   * @param by the user who asks
   * @param key of a publish. A request with the key of one that is running joins that one.
   * @param logged the worker itself writes a publish to the session's log, so that no gateway has
   *     to outlive it. The result then has its {@code by}.
   */
  public record Watch(String by, dev.drover.model.event.@Nullable Request key, boolean logged) {
    /** A read that has not been repeated for this long has lost its gateway, and is cancelled. */
    public static final Duration LEASE = Duration.ofSeconds(30);

    public static Watch ofRead(String by) {
      return new Watch(by, null, false);
    }
  }

  /** What is asked. */
  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "do")
  @JsonSubTypes({
    @JsonSubTypes.Type(name = "drain", value = Drain.class),
    @JsonSubTypes.Type(name = "undrain", value = Undrain.class),
    @JsonSubTypes.Type(name = "look", value = CheckPath.class),
    @JsonSubTypes.Type(name = "discard", value = Discard.class),
    @JsonSubTypes.Type(name = "unlink", value = Unlink.class),
    @JsonSubTypes.Type(name = "diff", value = Diff.class),
    @JsonSubTypes.Type(name = "compare", value = Compare.class),
    @JsonSubTypes.Type(name = "content", value = Content.class),
    @JsonSubTypes.Type(name = "files", value = Browse.class),
    @JsonSubTypes.Type(name = "pull", value = Pull.class),
    @JsonSubTypes.Type(name = "publish", value = Publish.class),
    @JsonSubTypes.Type(name = "merge", value = Merge.class),
    @JsonSubTypes.Type(name = "rebase", value = Rebase.class),
    @JsonSubTypes.Type(name = "origin", value = FindOrigin.class),
    @JsonSubTypes.Type(name = "edit", value = CheckEditable.class),
    @JsonSubTypes.Type(name = "rewind", value = Rewind.class),
    @JsonSubTypes.Type(name = "refresh", value = Refresh.class),
    @JsonSubTypes.Type(name = "cancel", value = Cancel.class),
    @JsonSubTypes.Type(name = "checkWorkspace", value = CheckWorkspace.class),
    @JsonSubTypes.Type(name = "findStart", value = FindStart.class),
    @JsonSubTypes.Type(name = "probe", value = Probe.class),
    @JsonSubTypes.Type(name = "signIn", value = SignIn.class)
  })
  public sealed interface Task {}

  /** Take no more sessions. The next heartbeat shows it. */
  public record Drain() implements Task {}

  /** Say in your heartbeats whether sessions may work in this directory. */
  public record CheckPath(String path) implements Task {}

  /**
   * Delete your copy of a session.
   *
   * @param ifSavedAs only if it holds nothing beyond this checkpoint; absent if the session is
   *     deleted
   */
  public record Discard(SessionId session, @Nullable CheckpointId ifSavedAs) implements Task {}

  /** The session has stopped for good, so take its worktree off the user's list. */
  public record Unlink(SessionId session) implements Task {}

  /** End the watched request that has this id. */
  public record Cancel(String request) implements Task {}

  /** A task that gets a {@link Reply}. */
  public sealed interface Request extends Task {}

  /** Take sessions again, and answer true. Fail if the process is shutting down. */
  public record Undrain() implements Request {}

  /**
   * Fail if a new session of the agent could not get this workspace. Answer true otherwise. The
   * owner and the project decide its git credentials.
   */
  public record CheckWorkspace(
      String agent, Workspace workspace, @Nullable SessionOwner owner, @Nullable String project)
      implements Request {
    /** How long a session's creation waits for the answer. */
    public static final Duration PATIENCE = Duration.ofSeconds(4);
  }

  /**
   * Answer with the id of the commit at which that clone or worktree would start now, or with
   * nothing for an empty repository. Fail as the check would.
   */
  public record FindStart(CheckWorkspace check) implements Request {}

  /** Answer with a {@link ProbeResult}, if this is still the key of the agent in the project. */
  public record Probe(String agent, @Nullable String project, String key) implements Request {}

  /**
   * Answer with the state of a sign-in.
   *
   * @param input what the user typed, sealed with the sign-in's id as its context
   * @param owner present if the sign-in is personal
   */
  public record SignIn(
      String login, String agent, Step step, @Nullable Sealed input, @Nullable String owner)
      implements Request {
    /** What to do first. */
    public enum Step {
      BEGIN,
      LOOK,
      CANCEL
    }
  }

  /** A task on a workspace, which is restored first if need be. */
  public sealed interface WorkspaceRequest extends Request {
    WorkspaceSource site();

    /** Whether it can be given up at any point, and asked again. */
    @JsonIgnore
    default boolean isRead() {
      return !(this instanceof Publish
          || this instanceof Merge
          || this instanceof Rewind
          || this instanceof Refresh
          || this instanceof Rebase);
    }

    /**
     * Of a blob in the answer. An earlier gateway names none, and an earlier worker ignores it. The
     * blob then lasts.
     */
    default @Nullable Lifetime lifetime() {
      return null;
    }

    /** Its name for people. */
    default String kind() {
      if (this instanceof Publish) {
        return RunningRequest.PUBLISH;
      }
      if (this instanceof Merge) {
        return "merge";
      }
      if (this instanceof Rebase) {
        return RunningRequest.REBASE;
      }
      if (this instanceof Rewind || this instanceof Refresh) {
        return "rewind";
      }
      if (this instanceof FindOrigin) {
        return "origin";
      }
      if (this instanceof Pull) {
        return "pull";
      }
      if (this instanceof CheckEditable) {
        return "edit";
      }
      return this instanceof Browse ? "files" : "diff";
    }
  }

  /** Answer with a blob of the changes since the base commit. */
  public record Diff(WorkspaceSource site, @Nullable Lifetime lifetime)
      implements WorkspaceRequest {
    public Diff(WorkspaceSource site) {
      this(site, null);
    }
  }

  /**
   * Answer with a blob of the session's changes in that scope, which names no turn.
   *
   * @param listed as the JSON of a list of changes, and not as a patch
   */
  public record Compare(
      WorkspaceSource site, DiffScope scope, boolean listed, @Nullable Lifetime lifetime)
      implements WorkspaceRequest {
    public Compare(WorkspaceSource site, DiffScope scope, boolean listed) {
      this(site, scope, listed, null);
    }
  }

  /** Answer with a blob of the changed file that the scope names, as it is on that side. */
  public record Content(
      WorkspaceSource site, DiffScope scope, DiffScope.Side side, Lifetime lifetime)
      implements WorkspaceRequest {}

  /**
   * Answer with a {@code SessionWork}.
   *
   * @param have commits that the caller has
   * @param memory present if the caller wants that conversation's files
   */
  public record Pull(WorkspaceSource site, List<String> have, @Nullable Memory memory)
      implements WorkspaceRequest {
    /** An agent, and its own id for a conversation. */
    public record Memory(String agent, String conversation) {}
  }

  /** Answer with a file or a listing. */
  public record Browse(WorkspaceSource site, String path, @Nullable Lifetime lifetime)
      implements WorkspaceRequest {
    public Browse(WorkspaceSource site, String path) {
      this(site, path, null);
    }
  }

  /**
   * Answer with the data of {@code workspace.published}.
   *
   * @param readsPushError a failed push may be answered with a result that has a {@code pushError}.
   *     A gateway of an earlier release would take that for a success, so it gets an error.
   * @param stoppedAt present if the session has stopped, so that its work is final
   */
  public record Publish(
      WorkspaceSource site,
      Publication publication,
      @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean readsPushError,
      @Nullable Instant stoppedAt)
      implements WorkspaceRequest {}

  /**
   * Fetch origin's branch, and then its base, bring each into the workspace, and answer with a
   * {@link MergeResult}. Fail with {@code interrupted} if a turn is running.
   */
  public record Merge(WorkspaceSource site, String branch, @Nullable String base)
      implements WorkspaceRequest {}

  /**
   * Put the work onto that base, or with {@code abort} give up the rebase that has conflicts. Write
   * {@code workspace.rebased} if that has changed anything, and answer with a {@code RebaseResult}.
   */
  public record Rebase(WorkspaceSource site, @Nullable String onto, boolean abort)
      implements WorkspaceRequest {}

  /** Answer with a {@link WorkspaceOrigin}. */
  public record FindOrigin(WorkspaceSource site) implements WorkspaceRequest {}

  /**
   * Apply the site's edits, and answer whether the file exists. Fail if something is in its way.
   */
  public record CheckEditable(WorkspaceSource site, String path) implements WorkspaceRequest {}

  /**
   * Save the session, which has no owner, and store the checkpoint that a rewind leads to. Change
   * no file. Answer with the id of the first: {@code before}, or an earlier one that holds the
   * same.
   *
   * @param target what to go back to
   * @param after the id for the second
   * @param memories of the session's agents, as they are now
   * @param secretAnswers encrypted, to be kept out of the checkpoint
   */
  public record Rewind(
      WorkspaceSource site,
      RewindScope what,
      CheckpointId target,
      CheckpointId before,
      CheckpointId after,
      List<RewoundMemory> memories,
      List<InteractionResolved> secretAnswers)
      implements WorkspaceRequest {}

  /** Bring the copy up to the site's checkpoint, and answer true. */
  public record Refresh(WorkspaceSource site) implements WorkspaceRequest {}

  /** All that a worker needs to find or rebuild a session's workspace. */
  public record WorkspaceSource(
      SessionId session,
      Settings settings,
      @Nullable CheckpointId checkpoint,
      List<Edit> edits,
      @Nullable SessionOwner owner) {
    public WorkspaceSource(
        SessionId session, Settings settings, @Nullable CheckpointId checkpoint) {
      this(session, settings, checkpoint, List.of(), null);
    }
  }

  /**
   * A record of the replies topic, with a result or an error. Before that, a watched request gets
   * some with only its progress. An earlier gateway would take those for results, but it watches no
   * request.
   *
   * @param progress for a request that has joined another, that of the other
   */
  public record Reply(
      int v,
      String id,
      @Nullable JsonNode result,
      @Nullable Failure error,
      @Nullable RunningRequest progress) {
    public static Reply of(String id, @Nullable Object result) {
      return new Reply(FORMAT, id, result == null ? null : Json.tree(result), null, null);
    }

    public static Reply failed(String id, DroverException why) {
      return new Reply(
          FORMAT, id, null, new Failure(why.code(), String.valueOf(why.getMessage())), null);
    }

    public static Reply progress(String id, RunningRequest progress) {
      return new Reply(FORMAT, id, null, null, progress);
    }
  }
}
