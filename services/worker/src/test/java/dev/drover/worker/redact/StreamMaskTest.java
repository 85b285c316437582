package dev.drover.worker.redact;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StreamMaskTest {
  private static final String KEY = "sk-0123456789abcdefsk-0";
  private static final Secrets SECRETS = Secrets.of(Map.of("KEY", KEY));

  @Test
  void howeverTheBytesAreCutAtMostThreeOfASecretShow() {
    byte[] whole = ("é sk- " + KEY + " and " + KEY + "\n").getBytes(UTF_8);
    for (int size = 1; size <= whole.length; size++) {
      StreamMask mask = new StreamMask(() -> SECRETS);
      ByteArrayOutputStream shown = new ByteArrayOutputStream();
      for (int from = 0; from < whole.length; from += size) {
        shown.writeBytes(
            mask.pass(Arrays.copyOfRange(whole, from, Math.min(whole.length, from + size))));
      }

      assertThat(shown.size()).isEqualTo(whole.length);
      assertThat(shown.toString(UTF_8))
          .startsWith("é sk- ")
          .contains(" and ")
          .doesNotContain("sk-0");
    }
  }

  @Test
  void whatOnlyLookedLikeASecretIsGivenUpUnchanged() {
    StreamMask mask = new StreamMask(() -> SECRETS);

    assertThat(mask.pass("$ sk-012".getBytes(UTF_8))).asString().isEqualTo("$ ");
    assertThat(mask.flush()).asString().isEqualTo("sk-012");
    assertThat(mask.pass(KEY.substring(6).concat("!").getBytes(UTF_8)))
        .asString()
        .doesNotContain("3456789")
        .endsWith("!");
  }
}
