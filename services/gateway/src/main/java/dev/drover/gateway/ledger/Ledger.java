package dev.drover.gateway.ledger;

import dev.drover.model.event.Usage;
import dev.drover.model.usage.Prices;
import dev.drover.model.usage.Spend;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What each team and member has spent: the stored entries, and on top of them what the sessions'
 * logs show beyond those. That part is worked out again whenever either side changes, so all
 * gateways count alike, whichever of them writes. No I/O.
 */
public final class Ledger {
  /** A reading that no stored entry covers yet, and the entry that would. */
  private record Unstored(Reading reading, Charge charge, LedgerEntry entry) {}

  private final Pricing pricing;
  private final NavigableMap<String, LedgerEntry> stored = new TreeMap<>();
  private final Map<String, Unstored> unstored = new HashMap<>();
  private final Map<Account, Balance> balances = new HashMap<>();
  private final Marks marks = new Marks();
  private boolean loaded;

  public Ledger(Prices prices) {
    pricing = new Pricing(prices);
  }

  /** Until then its sums are too low, and no turn under a team's budget starts. */
  public boolean isLoaded() {
    return loaded;
  }

  void finishLoading() {
    loaded = true;
  }

  Amount spent(Account account, Instant since) {
    Balance balance = balances.get(account);
    return balance == null ? Amount.ZERO : balance.since(since);
  }

  /** Those whom the team has paid for, by name. */
  List<String> usersOf(String team) {
    return balances.keySet().stream()
        .filter(account -> account.team().equals(team))
        .flatMap(account -> Stream.ofNullable(account.user()))
        .sorted()
        .toList();
  }

  /**
   * Whether the agent has finished a turn whose cost nobody knows, and there is nothing to estimate
   * from.
   */
  boolean cannotPrice(String agent, @Nullable String model) {
    return marks.has(Marks.unpriced(agent)) && !pricing.canPrice(agent, model);
  }

  boolean leavesUnpriced(String agent, Usage usage) {
    return pricing.unpricedTokens(List.of(new Spend("", agent, usage, 1))) > 0;
  }

  Marks marks() {
    return marks;
  }

  void count(Reading reading) {
    Unstored earlier = withdraw(reading.prefix());
    Reading latest = earlier == null ? reading : earlier.reading().merge(reading);
    LedgerEntry base = lastEntry(latest.prefix());
    boolean isNew =
        base == null
            ? latest.team() != null && !latest.baseline().equals(latest.spending())
            : base.seq() < latest.seq() && !base.counted().equals(latest.spending());
    if (isNew) {
      Unstored next = onTopOf(base, latest);
      unstored.put(latest.prefix(), next);
      post(latest.user(), next.charge(), 1);
    }
  }

  /**
   * Two gateways may write a session's entry for a moment. The one that has counted further wins.
   */
  void store(LedgerEntry entry) {
    LedgerEntry old = stored.get(entry.key());
    if (old != null && old.seq() > entry.seq()) {
      return;
    }
    remove(entry.key());
    stored.put(entry.key(), entry);
    post(entry, 1);
    Unstored ahead = unstored.get(LedgerEntry.prefixOf(entry.session(), entry.firstSeq()));
    if (ahead != null) {
      count(ahead.reading());
    }
  }

  void remove(String key) {
    LedgerEntry old = stored.remove(key);
    if (old != null) {
      post(old, -1);
    }
  }

  Stream<LedgerEntry> stored() {
    return stored.values().stream();
  }

  Stream<LedgerEntry> unstored() {
    return unstored.values().stream().map(Unstored::entry);
  }

  /** Drops the readings from before that time which no gateway has stored. */
  void forgetReadingsBefore(Instant time) {
    unstored.values().stream()
        .map(Unstored::reading)
        .filter(reading -> reading.time().isBefore(time))
        .toList()
        .forEach(reading -> withdraw(reading.prefix()));
  }

  private Unstored onTopOf(@Nullable LedgerEntry base, Reading reading) {
    Pricing.Increase increase =
        pricing.between(
            base == null ? reading.baseline() : base.counted(),
            base == null ? 0 : base.estimatedMicroUsd(),
            reading.spending(),
            reading.agent());
    Charge charge = Charge.at(reading.time(), reading.team(), increase.amount());
    String day = LedgerEntry.dayOf(reading.time());
    List<Charge> charges = List.of(charge);
    // A clock that lags writes on in the later day, so the last entry is always the latest.
    if (base != null && base.day().compareTo(day) >= 0) {
      day = base.day();
      charges = charge.into(base.charges());
    }
    return new Unstored(
        reading,
        charge,
        new LedgerEntry(
            LedgerEntry.FORMAT,
            reading.session(),
            reading.firstSeq(),
            reading.user(),
            day,
            reading.seq(),
            reading.spending(),
            increase.estimatedMicroUsd(),
            charges));
  }

  private @Nullable LedgerEntry lastEntry(String prefix) {
    Map.Entry<String, LedgerEntry> last = stored.floorEntry(prefix + Character.MAX_VALUE);
    return last != null && last.getKey().startsWith(prefix) ? last.getValue() : null;
  }

  private @Nullable Unstored withdraw(String prefix) {
    Unstored old = unstored.remove(prefix);
    if (old != null) {
      post(old.reading().user(), old.charge(), -1);
    }
    return old;
  }

  private void post(LedgerEntry entry, int sign) {
    entry.charges().forEach(charge -> post(entry.user(), charge, sign));
    pricing.learn(entry.counted(), sign);
  }

  private void post(String user, Charge charge, int sign) {
    String team = charge.team();
    if (team == null) {
      return;
    }
    for (Account account : List.of(new Account(team, null), new Account(team, user))) {
      Balance balance = balances.computeIfAbsent(account, first -> new Balance());
      balance.add(charge.quarter(), charge.amount().times(sign));
      if (balance.isEmpty()) {
        balances.remove(account);
      }
    }
  }
}
