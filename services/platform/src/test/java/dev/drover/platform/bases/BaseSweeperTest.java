package dev.drover.platform.bases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.Ids;
import dev.drover.model.SessionId;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.blobs.ObjectStore;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BaseSweeperTest {
  private static final Duration GRACE = Duration.ofHours(1);
  private static final SessionId FIRST = new SessionId("s_1");
  private static final SessionId SECOND = new SessionId("s_2");

  @TempDir Path directory;
  private ObjectStore store;

  @BeforeEach
  void open() {
    store = new DirectoryStore(directory.resolve("blobs"));
  }

  @Test
  void aFileGoesAGraceAfterItsLastSession() {
    save(store, FIRST, "shared", "own");
    String second = save(store, SECOND, "shared");
    new StoredBases(store).putIndex("repo", new byte[1]);
    new Blobs(store).erase(FIRST);

    new BaseSweeper(store, GRACE).sweep(Instant.now());
    new BaseSweeper(store, GRACE).sweep(Instant.now());
    assertThat(keys()).filteredOn(key -> BaseKeys.hashOf(key).isPresent()).hasSize(2);

    sweepLater(store);
    assertThat(keys()).as("one file and the index").hasSize(2);
    assertThat(restore(SECOND, second)).containsExactly("shared");

    new Blobs(store).erase(SECOND);
    sweepLater(store);
    sweepLater(store);
    assertThat(keys()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void sweepsBetweenAnyTwoStepsOfANewSessionLeaveItsBase(int step) {
    save(store, FIRST, "shared");
    new Blobs(store).erase(FIRST);
    Runnable sweeps = () -> Stream.of(store, store).forEach(BaseSweeperTest::sweepLater);

    String base = save(new Interrupted(store, step, sweeps), SECOND, "shared", "own");

    sweeps.run();
    assertThat(restore(SECOND, base)).containsExactly("shared", "own");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void aNewSessionBetweenAnyTwoStepsOfSweepsKeepsItsBase(int step) {
    save(store, FIRST, "shared");
    new Blobs(store).erase(FIRST);
    List<String> base = new ArrayList<>();
    ObjectStore swept = new Interrupted(store, step, () -> base.add(save(store, SECOND, "shared")));

    Stream.of(swept, swept, store).forEach(BaseSweeperTest::sweepLater);

    assertThat(restore(SECOND, base.get(0))).containsExactly("shared");
  }

  private String save(ObjectStore into, SessionId session, String... names) {
    Path workspace = directory.resolve("workspace");
    List<StoredBases.File> files = new ArrayList<>();
    for (String name : names) {
      Disk.writeAtomically(workspace.resolve(name), name.getBytes(UTF_8), false);
      files.add(new StoredBases.File("repo", name, ImmutableFiles.sha256(workspace.resolve(name))));
    }
    return new StoredBases(into).save(session, workspace, files);
  }

  private List<String> restore(SessionId session, String base) {
    Path workspace = directory.resolve(Ids.random());
    return new StoredBases(store)
        .restore(session, base, workspace).stream()
            .map(path -> new String(Disk.read(workspace.resolve(path)), UTF_8))
            .toList();
  }

  private List<String> keys() {
    List<String> keys = new ArrayList<>();
    store.list(BaseKeys.REPOSITORIES, object -> keys.add(object.key()));
    return keys;
  }

  private static void sweepLater(ObjectStore store) {
    new BaseSweeper(store, GRACE).sweep(Instant.now().plus(GRACE).plusSeconds(60));
  }

  /** A store that lets another process act just before its caller's nth step. */
  private static final class Interrupted implements ObjectStore {
    private final ObjectStore store;
    private final Runnable other;
    private int stepsLeft;

    Interrupted(ObjectStore store, int step, Runnable other) {
      this.store = store;
      this.stepsLeft = step;
      this.other = other;
    }

    private ObjectStore next() {
      if (stepsLeft-- == 0) {
        other.run();
      }
      return store;
    }

    @Override
    public Path newDraft() {
      return store.newDraft();
    }

    @Override
    public void put(String key, Path draft) {
      next().put(key, draft);
    }

    @Override
    public Optional<Fetched> fetch(String key) {
      return next().fetch(key);
    }

    @Override
    public void list(String prefix, Consumer<Listed> visitor) {
      next().list(prefix, visitor);
    }

    @Override
    public void delete(String key) {
      next().delete(key);
    }
  }
}
