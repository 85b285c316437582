package dev.drover.worker.workspace.merge;

import static java.util.Objects.requireNonNull;

import dev.drover.model.CheckpointId;
import dev.drover.model.DroverException;
import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.model.event.Payload;
import dev.drover.model.event.Payload.Notice;
import dev.drover.model.internal.ErrorCode;
import dev.drover.model.json.Json;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.StoredMerges;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.workspace.copy.LocalCopy;
import dev.drover.worker.workspace.copy.PreparedCopy;
import dev.drover.worker.workspace.git.Repository;
import dev.drover.worker.workspace.publish.StoredPack;
import java.nio.file.Files;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a merged or rebased workspace in the blob store until a checkpoint has it. Only a session's
 * owner can add a checkpoint to its log, and an idle session has none. So a merge saves its result
 * beside the checkpoint that it began from, and a copy that is restored from that checkpoint takes
 * it too.
 */
public final class SavedMerge {
  private static final Logger LOG = LoggerFactory.getLogger(SavedMerge.class);

  /**
   * A workspace after a merge.
   *
   * @param id names the pack of its objects
   * @param after the checkpoint that it follows
   * @param edited the seq of the last edit by a person that it has
   * @param tree its files, with any markers
   * @param refs those that merges have set
   * @param unmerged the index's entries that are in conflict
   * @param index its tree, if nothing is in conflict. By default, everything is staged.
   * @param shallow the commits at which the history is cut off
   */
  record State(
      String id,
      CheckpointId after,
      long edited,
      @Nullable String head,
      String tree,
      Map<String, String> refs,
      Checkout.@Nullable Pending pending,
      List<String> unmerged,
      @Nullable String index,
      List<String> shallow) {
    State named(String other) {
      return new State(other, after, edited, head, tree, refs, pending, unmerged, index, shallow);
    }
  }

  /**
   * The content of the copy's {@code merged.json}: the state that it has.
   *
   * @param isAll the checkpoint and that state held all of the copy
   */
  private record Mark(
      String id, CheckpointId after, @Nullable String head, String tree, boolean isAll) {}

  private final PreparedCopy workspace;
  private final SessionId session;

  public SavedMerge(PreparedCopy workspace) {
    this.workspace = workspace;
    this.session = workspace.copy().session;
  }

  /** Whether another worker has merged since that checkpoint. A store that is away: no. */
  public boolean isMissingSince(CheckpointId since) {
    try {
      return checkpoint().flatMap(own -> missingSince(since)).isPresent();
    } catch (DroverException e) {
      LOG.warn("The merges of {} could not be read. {}", session, e.getMessage());
      return false;
    }
  }

  /** The seq of the last edit that the missing merge has, if one is missing. */
  public Optional<Long> editsBeforeMissing() {
    return missing().map(State::edited);
  }

  /** For a copy that has just been restored. One that cannot take the merge goes on without it. */
  public void takeMissing(Consumer<Payload> events) {
    missing()
        .ifPresent(
            state -> {
              boolean isTaken =
                  Repository.attempt(() -> packOf(state).unpack() && take(state)).orElse(false);
              if (!isTaken) {
                events.accept(
                    Notice.warning(
                        "The workspace was restored without its last rebase, or merge of origin's branches."));
              }
              mark(state, isTaken);
            });
  }

  /** Whether the copy differs from its checkpoint only by a merge that was saved. */
  public boolean holdsAllChanges() {
    return mark()
        .filter(mark -> mark.isAll() && checkpoint().equals(Optional.of(mark.after())))
        .flatMap(mark -> Repository.attempt(() -> isAt(mark)))
        .orElse(false);
  }

  /**
   * Stores the log, with the workspace as it now is. A session with no checkpoint cannot move, so
   * it needs only the log.
   *
   * @param refs those that the merge may have set
   * @param wasAllSaved before the merge, the blob store held all of the copy
   */
  void save(MergeLog stored, MergeLog log, Collection<String> refs, boolean wasAllSaved) {
    Optional<State> now = checkpoint().map(after -> stateAfter(after, stored, refs));
    State earlier = stored.state();
    if (now.isEmpty() || (earlier != null && now.get().named(earlier.id()).equals(earlier))) {
      if (!log.equals(stored)) {
        log.write(workspace.store(), session);
      }
      now.ifPresent(same -> mark(requireNonNull(earlier), wasAllSaved));
      return;
    }
    State state = now.get();
    packOf(state).put(objectsOf(state));
    log.withState(state).write(workspace.store(), session);
    mark(state, wasAllSaved);
    if (earlier != null) {
      workspace.store().delete(keyOf(earlier));
    }
  }

  private State stateAfter(CheckpointId after, MergeLog stored, Collection<String> names) {
    Checkout checkout = new Checkout(workspace);
    Map<String, String> refs = new TreeMap<>();
    Stream<String> earlier =
        Stream.ofNullable(stored.state()).flatMap(state -> state.refs().keySet().stream());
    Stream.of(earlier, names.stream(), RebaseRefs.ALL.stream())
        .flatMap(each -> each)
        .distinct()
        .forEach(name -> checkout.git.commitOf(name).ifPresent(commit -> refs.put(name, commit)));
    List<String> unmerged = checkout.unmerged();
    return new State(
        Ids.random(),
        after,
        workspace.metadata().edited(),
        checkout.head().orElse(null),
        checkout.writeFiles(),
        refs,
        checkout.pending().orElse(null),
        unmerged,
        unmerged.isEmpty() ? checkout.git.run("write-tree") : null,
        checkout.shallow());
  }

  private static List<String> objectsOf(State state) {
    return Stream.of(
            Stream.ofNullable(state.head()),
            Stream.of(state.tree()),
            Stream.ofNullable(state.index()),
            state.refs().values().stream(),
            Stream.ofNullable(state.pending()).map(Checkout.Pending::other),
            state.unmerged().stream()
                .filter(entry -> !entry.startsWith("160000"))
                .map(entry -> entry.split(" ", 3)[1]))
        .flatMap(ids -> ids)
        .toList();
  }

  private boolean take(State state) {
    Checkout checkout = new Checkout(workspace);
    checkout.cutHistoryAt(state.shallow());
    checkout.switchFiles(checkout.writeFiles(), state.tree());
    checkout.moveHead(state.head(), "drover restore");
    RebaseRefs.ALL.forEach(name -> checkout.setRef(name, null));
    state.refs().forEach((name, commit) -> checkout.git.run("update-ref", name, commit));
    Stream<String> removals =
        state.unmerged().stream()
            .map(entry -> Checkout.removal(entry.split("\t", 2)[1], state.tree()));
    checkout.enter(Stream.concat(removals, state.unmerged().stream()).toList());
    Optional.ofNullable(state.index()).ifPresent(checkout::stage);
    checkout.setPending(state.pending());
    return true;
  }

  private Optional<State> missing() {
    return checkpoint().flatMap(this::missingSince);
  }

  private Optional<State> missingSince(CheckpointId since) {
    return Optional.ofNullable(MergeLog.read(workspace.store(), session).state())
        .filter(state -> since.compareTo(state.after()) <= 0)
        .filter(state -> mark().filter(mark -> mark.id().equals(state.id())).isEmpty());
  }

  /** Empty also for a workspace into which nothing is ever merged. */
  private Optional<CheckpointId> checkpoint() {
    LocalCopy.Metadata metadata = workspace.metadata();
    return Optional.ofNullable(metadata.saved())
        .filter(saved -> metadata.isOurs() && metadata.start() != null)
        .map(Manifest::id);
  }

  private boolean isAt(Mark mark) {
    Checkout checkout = new Checkout(workspace);
    try {
      return checkout.head().equals(Optional.ofNullable(mark.head()))
          && checkout.writeFiles().equals(mark.tree());
    } catch (DroverException e) {
      if (ErrorCode.CONFLICT.matches(e)) {
        return false;
      }
      throw e;
    }
  }

  private Optional<Mark> mark() {
    return Optional.of(workspace.copy().mergedFile())
        .filter(Files::exists)
        .map(file -> Json.read(Disk.read(file), Mark.class));
  }

  private void mark(State state, boolean isAll) {
    Mark mark = new Mark(state.id(), checkpoint().orElseThrow(), state.head(), state.tree(), isAll);
    Disk.writeAtomically(workspace.copy().mergedFile(), Json.bytes(mark), false);
  }

  private StoredPack packOf(State state) {
    return new StoredPack(workspace, keyOf(state));
  }

  private String keyOf(State state) {
    return StoredMerges.packKeyOf(session, state.id());
  }
}
