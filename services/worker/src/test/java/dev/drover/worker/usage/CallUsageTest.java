package dev.drover.worker.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Usage;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** In the replies, single quotes stand for double ones. */
class CallUsageTest {
  private static final String OPENING =
      """
      event: message_start
      data: {'type':'message_start','message':{'model':'m','usage':{'input_tokens':10,'cache_read_input_tokens':200,'cache_creation_input_tokens':30,'output_tokens':1}}}

      : keep-alive

      event: content_block_delta
      data: {'type':'content_block_delta','delta':{'type':'text_delta','text':'%s'}}

      """;
  private static final String CLOSING =
      """
      event: message_delta
      data: {'type':'message_delta','delta':{'stop_reason':'end_turn'},
      data:  'usage':{'output_tokens':7}}

      """;
  private static final Usage MESSAGES = new Usage("m", 10, 200, 30, 7, null);
  private static final Usage OTHERS = new Usage("m", 10, 200, 0, 7, null);

  static Stream<Arguments> replies() {
    String stream = OPENING.formatted("héllo 🐑 \\\\") + CLOSING;
    String response =
        "{'model':'m','error':null,'usage':{'input_tokens':210,'input_tokens_details':{'cached_tokens':200},'output_tokens':7,'output_tokens_details':{'reasoning_tokens':5},'total_tokens':217}}";
    String chat =
        "{'model':'m','choices':[],'usage':{'prompt_tokens':210,'prompt_tokens_details':{'cached_tokens':200},'completion_tokens':%d,'total_tokens':217}}";
    String first =
        "{'candidates':[{'content':{'parts':[{'text':'a long beginning, of more than seven tokens'}]}}],'usageMetadata':{'promptTokenCount':210,'candidatesTokenCount':1}}";
    String last =
        "{'candidates':[{'finishReason':'STOP'}],'modelVersion':'m','usageMetadata':{'promptTokenCount':210,'cachedContentTokenCount':200,'candidatesTokenCount':3,'thoughtsTokenCount':4}}";
    return Stream.of(
        Arguments.of(stream, MESSAGES),
        Arguments.of("\uFEFF" + stream.replace("\n", "\r\n"), MESSAGES),
        Arguments.of("data: {'a':['cut\n\ndata: junk\n\n" + stream, MESSAGES),
        Arguments.of(
            "{'model':'m','content':[{'type':'tool_use','input':{'model':'x','usage':{'output_tokens':999}}},{'text':'\\',\\'usage\\':{\\'output_tokens\\':999}'}],'usage.output_tokens':999,'usage':{'input_tokens':10,'cache_read_input_tokens':200,'cache_creation_input_tokens':30,'output_tokens':7}}",
            MESSAGES),
        Arguments.of(response, OTHERS),
        Arguments.of(
            "data: {'response':{'usage':null}}\n\ndata: {'delta':'hi'}\n\ndata: {'response':"
                + response
                + "}\n\n",
            OTHERS),
        Arguments.of(chat.formatted(7), OTHERS),
        Arguments.of(chat.formatted(2), OTHERS),
        Arguments.of(
            "data:{'choices':[{'delta':{'content':'hi'}}],'usage':null}\n\ndata:"
                + chat.formatted(7)
                + "\n\ndata: [DONE]\n\n",
            OTHERS),
        Arguments.of(last, OTHERS),
        Arguments.of("[" + first + ",\r\n" + last + "]", OTHERS),
        Arguments.of("data: " + first + "\n\ndata: {'response':" + last + "}", OTHERS));
  }

  private static byte[] bytes(String reply) {
    return reply.replace('\'', '"').getBytes(UTF_8);
  }

  private static CallUsage call(String path, int status, String reply) {
    CallUsage call = new CallUsage(path);
    call.onSent(400);
    call.onStatus(status);
    call.onReceived(bytes(reply));
    return call;
  }

  @ParameterizedTest
  @MethodSource("replies")
  void theProvidersFiguresAreReadHoweverTheReplyIsSplit(String reply, Usage expected) {
    byte[] whole = bytes(reply);
    for (int piece : List.of(1, 2, 7, 100, whole.length)) {
      CallUsage call = call("/any", 200, "");
      for (int at = 0; at < whole.length; at += piece) {
        call.onReceived(Arrays.copyOfRange(whole, at, Math.min(at + piece, whole.length)));
      }
      assertThat(call.total()).as("in pieces of %d", piece).isEqualTo(expected);
      assertThat(call.isFinal()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'content':[{'text':'|'}],", "{'|':1,", "{'a':|,"})
  void aTokenPastJacksonsLimitsHidesNothingAfterIt(String start) {
    CallUsage call = call("/any", 200, start.substring(0, start.indexOf('|')));
    byte[] megabyte = bytes("7".repeat(1 << 20));
    for (int i = 0; i < 21; i++) {
      call.onReceived(megabyte);
    }
    call.onReceived(
        bytes(
            start.substring(start.indexOf('|') + 1)
                + "'usage':{'input_tokens':3,'output_tokens':4}}"));
    assertThat(call.total()).isEqualTo(new Usage(null, 3, 0, 0, 4, null));
  }

  @Test
  void errorsAndOtherEndpointsCountNothing() {
    assertThat(
            List.of(
                call("/v1/messages", 429, "{'error':{'message':'Slow down'}}"),
                call(
                    "/v1/messages",
                    200,
                    "event: error\ndata: {'error':{'message':'Overloaded'}}\n\n"),
                call("/v1/responses", 200, "data: {'type':'error','message':'Overloaded'}\n\n"),
                call("/v1/messages/count_tokens", 200, "{'input_tokens':50}"),
                call("/v1/responses/input_tokens", 200, "{'input_tokens':50}"),
                call("/v1beta/models/m:countTokens", 200, "{'totalTokens':50}"),
                call("/telemetry", 200, "<html>")))
        .extracting(CallUsage::total)
        .containsOnly(Usage.NONE);
  }

  @Test
  void whatAReplyDoesNotStateIsEstimatedFromItsBytes() {
    String text = "x".repeat(4000);
    assertThat(call("/v1/messages", 200, OPENING.formatted(text)).total())
        .isEqualTo(new Usage("m", 10, 200, 30, 1000, null));
    assertThat(
            List.of(
                call(
                    "/any",
                    200,
                    "data: {'choices':[{'delta':{'content':'" + text + "'}}]}\n\ndata: [DONE]\n\n"),
                call(
                    "/v1/responses",
                    200,
                    "data: {'response':{'instructions':'"
                        + text
                        + "'}}\n\ndata: {'delta':'"
                        + text
                        + "'}\n\n"),
                call("/v1/messages", 200, "{'content':[{'text':'" + text)))
        .extracting(CallUsage::total)
        .containsOnly(new Usage(null, 100, 0, 0, 1000, null));

    CallUsage unanswered = new CallUsage("/v1beta/models/m:streamGenerateContent");
    unanswered.onSent(400);
    assertThat(unanswered.total().inputTokens()).isEqualTo(100);
  }

  @Test
  void anEstimateIsNotCountedAgainAsAnotherKind() {
    Usage estimate = new Usage(null, 240, 0, 0, 0, null);
    assertThat(call("/v1/messages", 200, OPENING.formatted("") + CLOSING).beyond(estimate))
        .isEqualTo(new Usage("m", 0, 0, 0, 7, null));
  }

  @Test
  void aDamagedEventCostsOnlyItself() {
    Random random = new Random(1);
    byte[] symbols = bytes("{}[]':,\\\n\r-e0é\0");
    for (int round = 0; round < 3000; round++) {
      byte[] damaged = bytes("data: {'a':[1.5e3,{'b':'c\\n'},null,true],'d':{'e':-1}}");
      for (int changes = random.nextInt(6); changes >= 0; changes--) {
        damaged[1 + random.nextInt(damaged.length - 1)] = symbols[random.nextInt(symbols.length)];
      }
      CallUsage call = call("/v1/messages", 200, "");
      call.onReceived(damaged);
      call.onReceived(bytes("\n\n\n" + OPENING.formatted("") + CLOSING));
      assertThat(call.total()).as(new String(damaged, UTF_8)).isEqualTo(MESSAGES);
    }
  }
}
