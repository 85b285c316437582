package dev.drover.worker.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Decision;
import dev.drover.model.event.Payload.InteractionRequested;
import dev.drover.model.event.Payload.InteractionResolved;
import dev.drover.platform.network.Destination;
import dev.drover.worker.egress.HostAnswer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HostApprovalsTest {
  private static final Destination HOST = new Destination("a.example", 443);
  private final List<InteractionRequested> asked = new ArrayList<>();
  private final HostApprovals approvals =
      new HostApprovals(List.of("Connect to earlier.example:443"), asked::add);

  private void answer(Decision decision, String option) {
    String id = asked.get(asked.size() - 1).id();
    assertThat(approvals.take(new InteractionResolved(id, decision, option, Map.of(), null, "ada")))
        .isTrue();
  }

  private void nextTurn() {
    approvals.endTurn();
    approvals.beginTurn();
  }

  @Test
  void requestsShareOneQuestionWhoseAnswerHoldsForTheTurnOrForTheSession() {
    nextTurn();
    List<CompletableFuture<HostAnswer>> waiting =
        List.of(approvals.allows(HOST), approvals.allows(HOST));
    assertThat(asked).singleElement().matches(InteractionRequested::personOnly);
    answer(Decision.DENY, null);
    assertThat(waiting).allMatch(request -> HostAnswer.REFUSED.equals(request.getNow(null)));
    assertThat(approvals.allows(HOST)).isCompletedWithValue(HostAnswer.REFUSED);

    nextTurn();
    assertThat(approvals.allows(HOST)).isNotDone();
    answer(Decision.ALLOW, "allow");
    assertThat(approvals.allows(HOST)).isCompletedWithValue(HostAnswer.ALLOWED);

    nextTurn();
    assertThat(approvals.allows(HOST)).isNotDone();
    answer(Decision.ALLOW, InteractionRequested.ALLOW_SESSION);
    approvals.endTurn();
    assertThat(approvals.allows(HOST)).isCompletedWithValue(HostAnswer.ALLOWED);
    assertThat(asked).hasSize(3);
  }

  @Test
  void whatNobodyAnswersOrCanBeAskedIsRefused() {
    assertThat(approvals.allows(HOST)).isCompletedWithValue(HostAnswer.REFUSED);
    assertThat(approvals.allows(new Destination("earlier.example", 443)))
        .isCompletedWithValue(HostAnswer.ALLOWED);

    nextTurn();
    List<CompletableFuture<HostAnswer>> many =
        IntStream.rangeClosed(1, 21)
            .mapToObj(port -> approvals.allows(new Destination("a.example", port)))
            .toList();
    assertThat(asked).hasSize(20);
    assertThat(many.get(20)).isCompletedWithValue(HostAnswer.REFUSED);
    approvals.endTurn();
    assertThat(many).allMatch(request -> HostAnswer.REFUSED.equals(request.getNow(null)));
    assertThat(approvals.take(InteractionResolved.of(asked.get(0).id(), Decision.ALLOW, "ada")))
        .isFalse();
  }
}
