package dev.drover.gateway.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Descriptors.ServiceDescriptor;
import com.google.protobuf.Empty;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Status;
import dev.drover.gateway.face.ApiTable;
import dev.drover.proto.v1.Command;
import dev.drover.proto.v1.PlanUpdated;
import dev.drover.proto.v1.Session;
import dev.drover.proto.v1.SubscribeRequest;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The .proto files are written by hand, for their field numbers, and must agree with the records.
 */
class ProtoFilesTest {
  private static final ServiceDescriptor SESSIONS =
      Session.getDescriptor().getFile().findServiceByName("Sessions");

  private static final List<String> INTENDED_DIFFERENCES =
      List.of(
          // It holds the data of an event that has no typed form.
          "record Event lacks json",
          // It holds a result that nests too deeply for a Value.
          "record TaskView lacks resultJson",
          // Five events were released with the one message Reason, which has the fields of all.
          "record SessionDeleted lacks lastHeard",
          "record SessionDeleted lacks note",
          "record SessionDeleted lacks user",
          "record SessionParked lacks lastHeard",
          "record SessionParked lacks note",
          "record SessionReleased lacks by",
          "record SessionReleased lacks note",
          "record SessionReleased lacks user",
          "record SessionResumed lacks lastHeard",
          "record SessionResumed lacks user",
          "record SessionStopped lacks by",
          "record SessionStopped lacks lastHeard",
          "record SessionStopped lacks note",
          "record SessionStopped lacks user",
          // The released Diff takes the message of Get. Patch takes the whole request.
          "message GetRequest lacks base",
          "message GetRequest lacks path",
          "message GetRequest lacks turn",
          // A method's released reply cannot become another message.
          "RevokeToken gives nothing, and not TokenView");

  @Test
  void eachOperationHasItsMethodAndEachMethodItsOperation() {
    Set<String> methods =
        SESSIONS.getMethods().stream()
            .filter(method -> !method.isServerStreaming())
            .map(MethodDescriptor::getName)
            .collect(Collectors.toSet());
    Set<String> declared =
        ApiTable.all().stream()
            .map(Operation::rpc)
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());

    assertThat(declared.stream().filter(rpc -> !methods.contains(rpc)))
        .as("methods to add to sessions.proto")
        .isEmpty();
    assertThat(methods.stream().filter(rpc -> !declared.contains(rpc)))
        .as("methods that no operation declares")
        .isEmpty();
  }

  @Test
  void everyRequestReplyAndEventHasTheFieldsOfItsRecord() {
    ProtoComparison comparison = new ProtoComparison();
    for (Operation<?, ?> operation : ApiTable.all()) {
      MethodDescriptor method =
          operation.rpc() == null ? null : SESSIONS.findMethodByName(operation.rpc());
      if (method != null) {
        compareRequest(comparison, operation, method.getInputType());
        compareReply(comparison, operation.reply(), method);
      }
    }
    compareRequest(comparison, ApiTable.named("subscribe"), SubscribeRequest.getDescriptor());
    Command.getDescriptor().getFields().stream()
        .filter(field -> field.getContainingOneof() != null)
        .forEach(
            op ->
                compareRequest(comparison, ApiTable.named(op.getJsonName()), op.getMessageType()));

    assertThat(comparison.differences())
        .as(
            "A session's setting goes into message SessionOptions, and any other field into the message that lacks it")
        .containsExactlyInAnyOrderElementsOf(INTENDED_DIFFERENCES);
  }

  record WrongItem(int text, List<String> status) {}

  record Items(List<WrongItem> items, String owner) {}

  record WrongPlan(@JsonUnwrapped Items items) {}

  record ShortItem(String text) {}

  record ShortPlan(List<ShortItem> items) {}

  @Test
  void aDifferenceInANameATypeOrARepetitionIsFoundAtAnyDepth() {
    ProtoComparison comparison = new ProtoComparison();
    Stream.of(WrongPlan.class, ShortPlan.class)
        .forEach(record -> comparison.compare(record, PlanUpdated.getDescriptor()));

    assertThat(comparison.differences())
        .containsExactlyInAnyOrder(
            "message PlanUpdated lacks owner",
            "record ShortItem lacks status",
            "Item.text should be int32",
            "Item.status should be repeated");
  }

  private static void compareRequest(
      ProtoComparison comparison, Operation<?, ?> operation, Descriptor message) {
    if (operation.is(Operation.Trait.IDEMPOTENT)) {
      comparison.compare(operation.request(), message, "key");
    } else {
      comparison.compare(operation.request(), message);
    }
  }

  /** A {@link Status} says no more than that the call has succeeded, so gRPC leaves it out. */
  private static void compareReply(
      ProtoComparison comparison, Class<?> reply, MethodDescriptor method) {
    if (!method.getOutputType().equals(Empty.getDescriptor())) {
      comparison.compare(reply, method.getOutputType());
    } else if (reply != Status.class) {
      comparison
          .differences()
          .add(method.getName() + " gives nothing, and not " + reply.getSimpleName());
    }
  }
}
