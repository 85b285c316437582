package dev.drover.gateway.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.drover.model.CheckpointId;
import dev.drover.model.PromptId;
import dev.drover.model.SessionId;
import dev.drover.model.api.ChangedFile;
import dev.drover.model.api.ChangedFile.Status;
import dev.drover.model.api.DiffScope;
import dev.drover.model.api.DiffScope.Side;
import dev.drover.platform.blobs.Blobs;
import dev.drover.platform.blobs.DirectoryStore;
import dev.drover.platform.checkpoint.Base;
import dev.drover.platform.checkpoint.Checkpoints;
import dev.drover.platform.checkpoint.Contents;
import dev.drover.platform.checkpoint.Entry;
import dev.drover.platform.checkpoint.Manifest;
import dev.drover.platform.checkpoint.Manifest.Area;
import dev.drover.platform.checkpoint.Packer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Diffs of checkpoints that are put together here, with real git and no workspace. */
class SavedDiffsTest {
  private static final SessionId SESSION = new SessionId("s_1");
  private static final CheckpointId ID = new CheckpointId(1, 1);
  private static final String FIRST = "1".repeat(40);
  private static final String CURRENT = "2".repeat(40);
  private static final DiffScope TURN = DiffScope.ALL.withTurn(new PromptId("p_1"));

  @TempDir private Path directory;
  @AutoClose private Packer packer;
  private Blobs blobs;
  private Base base = Base.at(FIRST);
  private final Map<Area, List<Entry>> areas = new EnumMap<>(Area.class);

  @BeforeEach
  void begin() {
    blobs = new Blobs(new DirectoryStore(directory));
    packer = new Checkpoints(blobs.store(), SESSION).newPacker(null);
  }

  @Test
  void eachScopeComparesItsOwnSideWithTheWork() throws IOException {
    file(Area.BASE, "old", "same\n");
    file(Area.CURRENT_BASE, "theirs", "t\n");
    file(Area.TURN_START, "theirs", "t\n");
    file(Area.TURN_START, "earlier", "e\n");
    file(Area.WORK, "theirs", "t\n");
    file(Area.WORK, "earlier", "e\n");
    file(Area.WORK, "new", "same\n");
    add(Area.WORK, Entry.absent("old"));

    assertThat(paths(DiffScope.ALL)).containsExactly("earlier", "new", "theirs");
    assertThat(paths(DiffScope.ALL.withBase(DiffScope.Base.CURRENT)))
        .containsExactly("earlier", "new");
    assertThat(files(TURN))
        .extracting(ChangedFile::path, ChangedFile::oldPath, ChangedFile::status)
        .containsExactly(tuple("new", "old", Status.RENAMED));
    assertThat(patch(DiffScope.ALL.withPath("theirs"))).endsWith("+t\n").containsOnlyOnce("diff");
    assertThat(directory.resolve("drafts")).isEmptyDirectory();
  }

  @Test
  void sinceAnEarlierCheckpointOnlyLaterChangesCountAndSoDoesARevert() throws IOException {
    CheckpointId start = new CheckpointId(0, 1);
    file(Area.BASE, "reverted", "old\n");
    file(Area.WORK, "reverted", "new\n");
    file(Area.WORK, "kept", "k\n");
    save(start);
    areas.clear();
    file(Area.WORK, "kept", "k\n");
    file(Area.WORK, "added", "a\n");
    save(ID);

    assertThat(
            new SavedDiffs(blobs)
                .changes(new SavedDiffs.Question(SESSION, ID, DiffScope.ALL, false, start))
                .value()
                .files())
        .extracting(ChangedFile::path, ChangedFile::status)
        .containsExactly(tuple("added", Status.ADDED), tuple("reverted", Status.MODIFIED));
  }

  @Test
  void lineEndsAreConvertedAsGitWouldAddThem() throws IOException {
    file(Area.BASE, ".gitattributes", "* text=auto\n*.bat eol=crlf\n");
    file(Area.BASE, "same.bat", "a\n");
    file(Area.WORK, "same.bat", "a\r\n");
    file(Area.BASE, "edited.bat", "a\n");
    file(Area.WORK, "edited.bat", "a\r\nb\r\n");
    file(Area.BASE, "committed with CRs", "a\r\n");
    file(Area.WORK, "committed with CRs", "a\r\nb\r\n");

    for (DiffScope scope : List.of(DiffScope.ALL, TURN)) {
      assertThat(paths(scope)).containsExactly("committed with CRs", "edited.bat");
      assertThat(patch(scope)).contains(" a\r\n+b\r\n", " a\n+b\n");
    }
  }

  @Test
  void anLfsFileShowsItsPointerAndAnyOtherFilterMakesTheAnswerInexact() throws IOException {
    file(Area.BASE, ".gitattributes", "*.bin filter=lfs -text\n*.key filter=crypt\n");
    file(Area.WORK, "a.bin", "abc");
    assertThat(patch(DiffScope.ALL))
        .endsWith(
            "+oid sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\n+size 3\n");
    assertThat(isExact()).isTrue();

    file(Area.WORK, "a.key", "abc");
    assertThat(isExact()).isFalse();
  }

  @Test
  void whatWasNotSavedIsNamed() throws IOException {
    file(Area.BASE, "grown", "small\n");
    add(Area.WORK, Entry.unsaved("grown", 1L << 40, 1, "it is too large"));
    add(Area.WORK, Entry.unsaved("locked", 0, 0, "permission is denied"));

    assertThat(files(DiffScope.ALL))
        .extracting(ChangedFile::path, ChangedFile::status, ChangedFile::omitted)
        .containsExactly(
            tuple("grown", Status.MODIFIED, "the checkpoint lacks it (it is too large)"),
            tuple("locked", Status.ADDED, "the checkpoint lacks it (permission is denied)"));
    assertThat(patch(DiffScope.ALL.withPath("locked/inside")))
        .isEqualTo("# Left out, as the checkpoint lacks it (permission is denied): locked\n");
    assertThat(isExact()).isFalse();
  }

  @Test
  void scratchHidesWhatItsRulesIgnoreAndItsAttachments() throws IOException {
    base = null;
    file(Area.WORK, ".gitignore", "modules/\n*.log\n");
    file(Area.WORK, ".drover-attachments/a/b.txt", "x\n");
    file(Area.TURN_START, "src", "a file at first\n");
    file(Area.WORK, "src/a.log", "x\n");
    file(Area.WORK, "src/caf\0e9", "x\n");
    add(Area.WORK, Entry.unsaved("modules", 0, 0, "it is too large"));

    assertThat(paths(TURN)).containsExactly("\"src/caf\\351\"", ".gitignore", "src");
  }

  @Test
  void aLinkIsOnlyTextAndNoPathLeavesTheTemporaryDirectory() throws IOException {
    add(Area.WORK, Entry.link("link", directory.toString()));
    file(Area.WORK, "../../../escaped", "x\n");
    file(Area.WORK, "../../../.gitattributes", "x\n");
    file(Area.WORK, ".git/config", "x\n");

    assertThat(patch(DiffScope.ALL))
        .containsOnlyOnce("diff --git")
        .contains("new file mode 120000", "+" + directory);
    assertThat(directory.toFile().list()).containsExactlyInAnyOrder("drafts", "sessions");
  }

  @Test
  void onePathIsPairedAsInTheWholeDiffAndEitherOfItsSidesCanBeRead() throws IOException {
    String lines = "a line that is long enough\n".repeat(10);
    file(Area.BASE, "old", lines);
    add(Area.WORK, Entry.absent("old"));
    file(Area.WORK, "moved", lines + "more\n");
    file(Area.WORK, "alike", lines + "much more than that\n");

    assertThat(patch(DiffScope.ALL.withPath("moved"))).contains("rename from old");
    assertThat(patch(DiffScope.ALL.withPath("alike"))).contains("new file mode");
    assertThat(content("old", Side.OLD)).isEqualTo(lines);
    assertThat(content("moved", Side.NEW)).isEqualTo(lines + "more\n");
    assertThatThrownBy(() -> content("moved", Side.OLD)).hasMessageContaining("on the old side");
    assertThatThrownBy(() -> content("other", Side.NEW)).hasMessageContaining("not among");
  }

  @Test
  void aListTellsLargeFilesApartAndFollowsOneThatMoved() throws IOException {
    String large = "\0".repeat(17 << 20);
    file(Area.BASE, "was", large);
    add(Area.WORK, Entry.absent("was"));
    file(Area.WORK, "is", large);
    file(Area.BASE, "edited", large + "1");
    file(Area.WORK, "edited", large + "2");

    assertThat(files(DiffScope.ALL))
        .extracting(ChangedFile::path, ChangedFile::status, ChangedFile::binary)
        .containsExactly(tuple("edited", Status.MODIFIED, true), tuple("is", Status.RENAMED, true));
    assertThatThrownBy(() -> content("is", Side.NEW)).hasMessageContaining("up to 16 MiB");
  }

  private String content(String path, Side side) {
    SavedDiffs.Question question = saveAndAsk(DiffScope.ALL.withPath(path));
    return new String(blobs.read(new SavedDiffs(blobs).content(question, side).value()), UTF_8);
  }

  private void file(Area area, String path, String text) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    Entry entry = new Entry(path, Entry.Kind.FILE, 0644, bytes.length, 0, null, null);
    add(area, packer.add(entry, new ByteArrayInputStream(bytes)));
  }

  private void add(Area area, Entry entry) {
    areas.computeIfAbsent(area, none -> new ArrayList<>()).add(entry);
  }

  private void save(CheckpointId id) {
    Contents contents =
        new Contents(base, List.of(), CURRENT, false, packer.list(areas), packer.flush());
    Manifest.Git git = base == null ? null : new Manifest.Git(FIRST, FIRST, null);
    new Checkpoints(blobs.store(), SESSION)
        .put(Manifest.of(id, Instant.EPOCH, "/work", git, 0, null, contents));
  }

  private SavedDiffs.Question saveAndAsk(DiffScope scope) {
    save(ID);
    return new SavedDiffs.Question(SESSION, ID, scope, false, null);
  }

  private List<ChangedFile> files(DiffScope scope) {
    return new SavedDiffs(blobs).changes(saveAndAsk(scope)).value().files();
  }

  private List<String> paths(DiffScope scope) {
    return files(scope).stream().map(ChangedFile::path).toList();
  }

  private String patch(DiffScope scope) {
    return new String(blobs.read(new SavedDiffs(blobs).patch(saveAndAsk(scope)).value()), UTF_8);
  }

  private boolean isExact() {
    return new SavedDiffs(blobs).patch(saveAndAsk(DiffScope.ALL)).exact();
  }
}
