package dev.drover.model.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.model.event.Usage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PricesTest {
  private final Prices prices =
      new Prices(
          Map.of(
              "a*",
              new Prices.Price(1, 1, 1, 1),
              "ab*",
              new Prices.Price(1, 2, 3, 4),
              "free",
              new Prices.Price(0, 0, 0, 0)));

  private static Spend turn(String model, Double reported) {
    return Spend.ofTurn(
        Instant.EPOCH,
        "bot",
        new Usage(model, 1_000_000, 1_000_000, 1_000_000, 1_000_000, reported));
  }

  @Test
  void theAgentsFigureBeatsTheTableWhoseLongestNameWins() {
    assertThat(
            Stream.of(turn("abc", 0.5), turn("abc", null), turn("ax", null), turn("free", null))
                .map(line -> prices.total(line).costUsd()))
        .containsExactly(0.5, 10.0, 4.0, 0.0);
  }

  @Test
  void whatHasNoPriceIsNotFreeEvenIfItsAgentSaysSoOrSharesADayWithWhatHas() {
    List<Spend> ledger =
        turn("x", 0.0)
            .into(
                turn("x", 2.0)
                    .into(
                        turn("x", null)
                            .into(
                                List.of(
                                    Spend.ofTurn(
                                        Instant.EPOCH, "bot", Usage.NONE.withModel("abc"))))));
    assertThat(prices.total(ledger))
        .extracting(Totals::turns, Totals::costUsd, Totals::unpricedTurns, Totals::unpricedTokens)
        .containsExactly(4L, 2.0, 3L, 8_000_000L);
  }
}
