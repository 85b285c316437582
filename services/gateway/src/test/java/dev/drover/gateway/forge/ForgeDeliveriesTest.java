package dev.drover.gateway.forge;

import static dev.drover.model.api.ForgeKind.GITEA;
import static dev.drover.model.api.ForgeKind.GITHUB;
import static dev.drover.model.api.ForgeKind.GITLAB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.drover.model.api.ForgeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One contract for the deliveries of all three forges. */
class ForgeDeliveriesTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TIP = "954f5c8953dbd5e5d74d7c60c922f7ede1748bff";
  private static final String COMMENT = "Please add a test.";
  private static final String PULL_REQUEST_BODY = "Fixes the totals.";

  private static final List<String> ISSUE_TYPES =
      Stream.of("opened", "reopened", "edited", "labeled", "closed", "commented")
          .map("issue."::concat)
          .toList();
  private static final List<String> PULL_REQUEST_TYPES =
      Stream.of(
              "opened",
              "reopened",
              "edited",
              "labeled",
              "closed",
              "commented",
              "pushed",
              "ready",
              "reviewed",
              "merged")
          .map("pull_request."::concat)
          .toList();
  private static final List<String> TYPES =
      Stream.of(ISSUE_TYPES, PULL_REQUEST_TYPES, List.of("push", "check"))
          .flatMap(List::stream)
          .toList();

  @ParameterizedTest
  @EnumSource
  void theBodyAloneSaysWhatHasHappenedWhereAndByWhom(ForgeKind kind) {
    for (String type : TYPES) {
      ForgeEvent event = read(kind, type);
      assertThat(event.type()).isEqualTo(type);
      assertThat(event.repository()).as(type).endsWith("/acme/shop");
      assertThat(event.actor())
          .isEqualTo(type.endsWith("reviewed") ? new Account(2, "bob") : new Account(1, "ann"));
      assertThat(event.own()).as(type).isFalse();
      for (String lie : List.of("issue_comment", "Note Hook", "release", "ping")) {
        assertThat(ForgeDeliveries.read(kind, lie, SampleDeliveries.of(kind, type)))
            .isEqualTo(event);
      }
    }
    assertThat(read(kind, "issue.labeled").name())
        .isEqualTo(kind == GITLAB ? "Issue Hook" : "issues");
  }

  @ParameterizedTest
  @EnumSource
  void anIssueReadsTheSame(ForgeKind kind) {
    for (String type : ISSUE_TYPES) {
      ForgeEvent event = read(kind, type);
      assertThat(event.subject()).isEqualTo(Subject.issue(1));
      assertThat(event.title()).isEqualTo("Totals are wrong");
      assertThat(event.body()).startsWith("The cart adds tax twice");
      assertThat(event.url()).endsWith("/issues/1");
      assertThat(event.labels()).as(type).contains("bug");
      assertThat(event.comment()).isEqualTo(type.endsWith(".commented") ? COMMENT : "");
      assertThat(event.commit()).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPullRequestReadsTheSame(ForgeKind kind) {
    for (String type : PULL_REQUEST_TYPES) {
      ForgeEvent event = read(kind, type);
      assertThat(event.subject()).isEqualTo(Subject.pullRequest(2));
      assertThat(event.title()).endsWith("Add tax once");
      assertThat(event.url()).endsWith("/2");
      assertThat(event.draft()).as(type).isEqualTo(type.endsWith(".opened"));
      // GitHub sends a comment in the conversation as one on an issue.
      if (kind != GITHUB || !type.endsWith(".commented")) {
        assertThat(List.of(event.branch(), event.base())).containsExactly("fix-totals", "main");
        assertThat(event.commit()).hasSize(40);
      }
    }
    assertThat(read(kind, "pull_request.commented").comment()).isEqualTo(COMMENT);
    assertThat(read(kind, "pull_request.reviewed").comment())
        .isEqualTo(kind == GITLAB ? "" : COMMENT);
    assertThat(List.of("pull_request.pushed", "push", "check"))
        .allSatisfy(type -> assertThat(read(kind, type).commit()).isEqualTo(TIP));
    assertThat(read(kind, "push").branch()).isEqualTo("fix-totals");
  }

  @Test
  void aDeploymentsEventsAreNotThoseOfTheRunThatTheyCarry() throws IOException {
    for (String field : List.of("deployment", "reviewers")) {
      JsonNode body = JSON.readTree("{\"workflow_run\": {}, \"%s\": {}}".formatted(field));
      assertThat(ForgeDeliveries.read(GITHUB, "deployment_review", body))
          .extracting(ForgeEvent::type, ForgeEvent::name)
          .containsExactly("other", "deployment_review");
    }
  }

  @Test
  void aLineCommentOnGitHubIsAComment() {
    assertThat(read(GITHUB, "pull_request.commented.line"))
        .extracting(ForgeEvent::type, ForgeEvent::name, ForgeEvent::comment, ForgeEvent::commit)
        .containsExactly("pull_request.commented", "pull_request_review_comment", COMMENT, TIP);
  }

  @ParameterizedTest
  @EnumSource
  void anEditedCommentARemovedLabelATagAndADeletedBranchAreOther(ForgeKind kind) {
    for (String sample : List.of("comment-edited", "labels-removed", "tag")) {
      assertThat(read(kind, "other." + sample))
          .extracting(ForgeEvent::type, ForgeEvent::comment, ForgeEvent::added)
          .containsExactly("other", "", List.of());
    }
    assertThat(changed(kind, "push", TIP, "0".repeat(40)).type()).isEqualTo("other");
    if (kind != GITLAB) {
      assertThat(read(kind, "other.comment-deleted").type()).isEqualTo("other");
      assertThat(read(kind, "ping").type()).isEqualTo("ping");
    }
  }

  @ParameterizedTest
  @EnumSource
  void addedHasTheNewLabelsAsFarAsTheForgeSays(ForgeKind kind) {
    for (String type : List.of("issue.labeled", "pull_request.labeled")) {
      assertThat(read(kind, type).labels()).containsExactly("bug", "drover");
      assertThat(read(kind, type).added())
          .isEqualTo(kind == GITEA ? List.of("bug", "drover") : List.of("drover"));
    }
    assertThat(read(kind, "issue.edited").added()).isEmpty();
    assertThat(read(kind, "issue.opened").added())
        .isEqualTo(kind == GITLAB ? List.of("bug") : List.of());
  }

  @Test
  void aGiteaThatNamesTheChangedLabelsIsBelieved() {
    ObjectNode body = SampleDeliveries.of(GITEA, "issue.labeled");
    body.putObject("changes").putArray("added_labels").addObject().put("name", "drover");
    assertThat(ForgeDeliveries.read(GITEA, "issues", body).added()).containsExactly("drover");

    body.putObject("changes").putNull("added_labels");
    assertThat(ForgeDeliveries.read(GITEA, "issues", body).type()).isEqualTo("other");
  }

  @ParameterizedTest
  @EnumSource
  void aCommentIsOwnIfItHasTheMarkAndNotIfItQuotesIt(ForgeKind kind) {
    String marked = OwnText.marked("Done.", "run/1");
    for (String type : List.of("issue.commented", "pull_request.commented")) {
      assertThat(changed(kind, type, COMMENT, marked).own()).isTrue();
      assertThat(changed(kind, type, COMMENT, marked.replaceAll("(?m)^", "> ")).own()).isFalse();
    }
    assertThat(changed(kind, "pull_request.reviewed", COMMENT, marked).own())
        .isEqualTo(kind != GITLAB);
  }

  @ParameterizedTest
  @EnumSource
  void onDroversPullRequestOnlyItsOpeningEditsAndPushesAreOwn(ForgeKind kind) {
    List<String> own = new ArrayList<>();
    List<String> ownIfAnotherSends = new ArrayList<>();
    for (String type : PULL_REQUEST_TYPES) {
      ObjectNode body = SampleDeliveries.of(kind, type);
      for (JsonNode subject : body.findParents(kind == GITLAB ? "source_branch" : "title")) {
        ((ObjectNode) subject)
            .put(kind == GITLAB ? "description" : "body", OwnText.marked(PULL_REQUEST_BODY, "s_1"));
      }
      if (ForgeDeliveries.read(kind, null, body).own()) {
        own.add(type);
      }
      body.withObjectProperty(kind == GITLAB ? "user" : "sender").put("id", 3);
      if (ForgeDeliveries.read(kind, null, body).own()) {
        ownIfAnotherSends.add(type);
      }
    }
    assertThat(own)
        .containsExactly("pull_request.opened", "pull_request.edited", "pull_request.pushed");
    assertThat(ownIfAnotherSends).containsExactly("pull_request.opened");
  }

  @ParameterizedTest
  @EnumSource
  void aPushIsOwnIfItsHeadHasTheTrailer(ForgeKind kind) {
    ObjectNode body = SampleDeliveries.of(kind, "push");
    ObjectNode head = (ObjectNode) body.at(kind == GITLAB ? "/commits/0" : "/head_commit");
    head.put("message", "Explain the Drover-Session: s_1 line\n");
    assertThat(ForgeDeliveries.read(kind, null, body).own()).isFalse();

    head.put("message", "Add a test\n\nDrover-Session: s_1\n");
    assertThat(ForgeDeliveries.read(kind, null, body).own()).isTrue();

    if (kind == GITLAB) {
      body.put("after", "1".repeat(40));
    } else {
      head.withObjectProperty("committer").put("email", "noreply@example.com");
    }
    assertThat(ForgeDeliveries.read(kind, null, body).own()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void anAddressOrACommitThatIsNotPlainIsLeftOut(ForgeKind kind) {
    String usual = String.valueOf(read(kind, "push").repository());
    for (String odd :
        List.of(
            "ssh://git.example/a/b",
            "file:///a/b",
            "https://ann:pw@git.example/a/b",
            "https://git.example/a/b?c",
            "https://git.example/a/b#c",
            "https://git.example/a/../b",
            "https://git.example/a/.",
            "https://git.example/a/%2e%2e/b",
            "https://git.example/a//b",
            "https://git.example/a/b c",
            "https://git.example/a/b\n",
            "https://git.example/a\\b",
            "https://-x/a/b",
            "https://git.example",
            "https://git.example" + "/a".repeat(99_999))) {
      assertThat(changed(kind, "push", usual, odd).repository()).as(odd).isNull();
    }
    for (String plain : List.of("https://git.example:8443/git/a/.b-c_d", "http://[::1]:3000/a/b")) {
      assertThat(changed(kind, "push", usual, plain).repository()).isEqualTo(plain);
    }
    for (String odd : List.of("main", TIP.substring(1), "--" + TIP.substring(2), TIP + "\n")) {
      assertThat(changed(kind, "pull_request.pushed", TIP, odd).commit()).isNull();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aHeaderNamesOnlyAnEventThatDroverDoesNotRead(ForgeKind kind) {
    JsonNode body = JSON.createObjectNode().put("action", "opened");
    assertThat(ForgeDeliveries.read(kind, "release", body))
        .extracting(ForgeEvent::type, ForgeEvent::name)
        .containsExactly("other", "release");
    assertThat(ForgeDeliveries.read(kind, read(kind, "issue.opened").name(), body))
        .extracting(ForgeEvent::type, ForgeEvent::name)
        .containsExactly("other", "");
  }

  @ParameterizedTest
  @EnumSource
  void anyValueInAnyPlaceGivesAnEvent(ForgeKind kind) throws IOException {
    JsonNode oddValues = JSON.readTree("[null, \"\", -1, 1e400, true, [], [null, 1], {}]");
    for (JsonNode odd : oddValues) {
      assertThat(ForgeDeliveries.read(kind, null, odd).type()).isEqualTo("other");
      for (String type : TYPES) {
        ObjectNode body = SampleDeliveries.of(kind, type);
        replaceEachValue(
            body,
            odd,
            () -> {
              ForgeEvent event = ForgeDeliveries.read(kind, null, body);
              if (!event.type().equals("other") && !TYPES.contains(event.type())) {
                throw new AssertionError(event + " from " + body);
              }
              if (event.type().contains(".") && event.subject() == null) {
                throw new AssertionError("No subject in " + body);
              }
            });
      }
    }
  }

  @Test
  void gitHubsPublishedSignatureIsAuthentic() {
    assertOnlyThisIsAuthentic(
        GITHUB,
        Map.of(
            "X-Hub-Signature-256",
            "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"),
        "Hello, World!".getBytes(UTF_8),
        "It's a Secret to Everybody");
  }

  @Test
  void aRealGiteasSignatureIsAuthenticUnderForgejosNameToo() throws IOException {
    for (String header : List.of("X-Gitea-Signature", "X-Forgejo-Signature")) {
      assertOnlyThisIsAuthentic(
          GITEA,
          Map.of(header, "de022e5bd03484751ad7e2d73bfe8bbb131922f8d753a65798770d0d3593d4a0"),
          SampleDeliveries.bytesOf(GITEA, "signed.body"),
          "sample-secret");
    }
  }

  /** The values are the test vector of Standard Webhooks. */
  @Test
  void gitLabProvesItselfWithItsSigningToken() {
    assertOnlyThisIsAuthentic(
        GITLAB,
        Map.of(
            "webhook-id", "msg_p5jXN8AQM9LWM0D4loKWxJek",
            "webhook-timestamp", "1614265330",
            "webhook-signature", "v1,b2xk v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="),
        "{\"test\": 2432232314}".getBytes(UTF_8),
        "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw");
  }

  @Test
  void gitLabProvesItselfWithItsSecretToken() {
    Map<String, String> headers = Map.of("X-Gitlab-Token", "secret");
    assertThat(ForgeDeliveries.hasSignature(GITLAB, headers::get)).isTrue();
    assertThat(List.of("secret", "secre", "secrets", "Secret"))
        .filteredOn(
            secret -> ForgeDeliveries.isAuthentic(GITLAB, headers::get, new byte[0], secret))
        .containsExactly("secret");
  }

  @ParameterizedTest
  @EnumSource
  void anEmptySignatureIsNone(ForgeKind kind) {
    assertThat(ForgeDeliveries.hasSignature(kind, name -> null)).isFalse();
    assertThat(ForgeDeliveries.hasSignature(kind, name -> "")).isFalse();
    assertThat(ForgeDeliveries.isAuthentic(kind, name -> null, new byte[0], "secret")).isFalse();
    assertThat(ForgeDeliveries.isAuthentic(kind, name -> "", new byte[0], "")).isFalse();
  }

  @Test
  void eachForgeNamesItsEventInItsOwnHeader() {
    Map<String, String> headers =
        Map.of("X-GitHub-Event", "a", "X-Gitlab-Event", "b", "X-Forgejo-Event", "c");
    assertThat(
            Stream.of(GITHUB, GITLAB, GITEA).map(k -> ForgeDeliveries.eventName(k, headers::get)))
        .containsExactly("a", "b", "c");
  }

  private static void assertOnlyThisIsAuthentic(
      ForgeKind kind, Map<String, String> headers, byte[] body, String secret) {
    assertThat(ForgeKind.values())
        .filteredOn(any -> ForgeDeliveries.hasSignature(any, headers::get))
        .containsExactly(kind);
    assertThat(ForgeKind.values())
        .filteredOn(any -> ForgeDeliveries.isAuthentic(any, headers::get, body, secret))
        .containsExactly(kind);
    for (String wrong : List.of("wrong", "whsec_", "whsec_*", "whsec_d3Jvbmc=")) {
      assertThat(ForgeDeliveries.isAuthentic(kind, headers::get, body, wrong)).isFalse();
    }
    body[1]++;
    assertThat(ForgeDeliveries.isAuthentic(kind, headers::get, body, secret)).isFalse();
  }

  private static void replaceEachValue(JsonNode node, JsonNode odd, Runnable check) {
    if (node instanceof ObjectNode object) {
      for (Map.Entry<String, JsonNode> field : object.properties()) {
        JsonNode usual = field.setValue(odd);
        check.run();
        field.setValue(usual);
      }
    }
    node.forEach(child -> replaceEachValue(child, odd, check));
  }

  private static ForgeEvent read(ForgeKind kind, String type) {
    return ForgeDeliveries.read(kind, null, SampleDeliveries.of(kind, type));
  }

  /** The sample, with one text in place of another wherever that is a whole value. */
  private static ForgeEvent changed(ForgeKind kind, String type, String usual, String other) {
    try {
      String sample = SampleDeliveries.of(kind, type).toString();
      return ForgeDeliveries.read(
          kind,
          null,
          JSON.readTree(
              sample.replace(JSON.writeValueAsString(usual), JSON.writeValueAsString(other))));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }
}
