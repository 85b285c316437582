package dev.drover.worker.provision;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.agent.Profile;
import dev.drover.platform.disk.Disk;
import dev.drover.worker.agents.Credential;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrivateHomeTest {
  private static final Profile PROFILE =
      Profile.of(".bot/sessions", ".bot/auth.json")
          .withInstructions(".bot/BOT.md")
          .withSkills(".bot/skills");
  private static final Instant SIGNED_IN = Instant.parse("2020-01-01T00:00:00Z");
  private static final Map<String, byte[]> FILES =
      Map.of(
          ".bot/BOT.md",
          "ours".getBytes(UTF_8),
          ".bot/skills/review/SKILL.md",
          "our review".getBytes(UTF_8),
          ".bot/skills/review/run",
          "#!/bin/sh".getBytes(UTF_8));
  private static final List<Credential> STORED =
      List.of(new Credential(".bot/auth.json", "{}".getBytes(UTF_8), SIGNED_IN, SIGNED_IN));

  private Path users;
  private PrivateHome home;

  @BeforeEach
  void make(@TempDir Path root) {
    users = Disk.privateDirectory(root.resolve("users"));
    home = new PrivateHome(root);
  }

  private static void write(Path file, String text) {
    Disk.writeAtomically(file, text.getBytes(UTF_8), false);
  }

  private Path own(String path) {
    return home.path().resolve(path);
  }

  @Test
  void theAgentSeesTheUsersFilesAndTheProjectsAndNoneOfTheUsersChanges() {
    List<String> theirs =
        List.of(
            ".gitconfig",
            ".bot/BOT.md",
            ".bot/auth.json",
            ".bot/config",
            ".bot/skills/review/SKILL.md",
            ".bot/skills/mine/SKILL.md");
    theirs.forEach(path -> write(users.resolve(path), "theirs"));
    home.populate(PROFILE, Map.of(), List.of(), new HomeOverlay.Base(users, true));
    home.populate(PROFILE, FILES, STORED, new HomeOverlay.Base(users, true));

    assertThat(own(".bot/BOT.md")).hasContent("ours");
    assertThat(own(".bot/auth.json")).hasContent("{}");
    assertThat(own(".bot/skills/review/run")).isExecutable();
    Stream.of(".gitconfig", ".bot/config", ".bot/skills/mine/SKILL.md")
        .forEach(path -> assertThat(own(path)).hasContent("theirs"));
    write(own(".bot/sessions/one"), "said");
    assertThat(users.resolve(".bot/sessions/one")).hasContent("said");

    home.populate(PROFILE, Map.of(), List.of(), new HomeOverlay.Base(users, true));
    theirs.forEach(
        path ->
            assertThat(List.of(own(path), users.resolve(path)))
                .allSatisfy(file -> assertThat(file).hasContent("theirs")));
    assertThat(users.resolve(".bot/skills/review/run")).doesNotExist();
  }

  @Test
  void whatTheAgentDamagedIsRepairedWithoutFollowingItsLinks() throws IOException {
    home.populate(PROFILE, FILES, STORED, null);
    Disk.delete(own(".bot"));
    Files.createSymbolicLink(own(".bot"), users);
    write(users.resolve("auth.json"), "{\"outside\": 1}");
    assertThat(home.refreshed(PROFILE)).isEmpty();

    home.populate(PROFILE, FILES, STORED, null);
    assertThat(own(".bot/BOT.md")).hasContent("ours");
    assertThat(Disk.children(users)).containsExactly(users.resolve("auth.json"));
    assertThat(users.resolve("auth.json")).hasContent("{\"outside\": 1}");
  }

  @Test
  void onlyAWholeNewCredentialCountsAsRefreshedAndItIsNewerWhateverTheClockSays()
      throws IOException {
    home.populate(PROFILE, Map.of(), STORED, null);
    assertThat(home.refreshed(PROFILE)).isEmpty();
    write(own(".bot/auth.json"), "{\"token\": \"ha");
    assertThat(home.refreshed(PROFILE)).isEmpty();

    write(own(".bot/auth.json"), "{\"token\": \"new\"}");
    Files.setLastModifiedTime(own(".bot/auth.json"), FileTime.fromMillis(0));
    assertThat(home.refreshed(PROFILE))
        .singleElement()
        .satisfies(
            fresh -> {
              assertThat(fresh.setAt()).isEqualTo(SIGNED_IN);
              assertThat(fresh.changedAt()).isAfter(SIGNED_IN);
            });

    home.keepOnly(Set.of());
    assertThat(own(".bot/auth.json")).doesNotExist();
  }

  @Test
  void aFileThatTheAgentMadeEarlierIsNoRefreshOfTheUsersLaterSignIn() {
    home.populate(PROFILE, Map.of(), List.of(), new HomeOverlay.Base(users, true));
    write(own(".bot/auth.json"), "{\"stale\": 1}");
    write(users.resolve(".bot/auth.json"), "{}");
    home.populate(
        PROFILE,
        Map.of(),
        Credential.read(users, ".bot/auth.json").stream().toList(),
        new HomeOverlay.Base(users, true));
    assertThat(home.refreshed(PROFILE)).isEmpty();
    assertThat(own(".bot/auth.json")).hasContent("{}");
  }
}
