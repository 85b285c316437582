package dev.drover.gateway.ledger;

import static java.util.Objects.requireNonNullElse;

import dev.drover.model.api.Team;
import dev.drover.model.event.BudgetUse;
import dev.drover.model.event.Failure;
import dev.drover.model.event.PeriodBudget;
import dev.drover.model.event.Settings;
import dev.drover.model.internal.AgentFeature;
import dev.drover.model.internal.Dollars;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.Memberships;
import dev.drover.platform.settings.SessionOwner;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Holds the ledger against the teams' budgets, at one moment. */
public final class TeamBudgets {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm VV", Locale.ROOT);

  private final Memberships teams;
  private final Ledger ledger;
  private final Instant now;

  public TeamBudgets(Memberships teams, Ledger ledger, Instant now) {
    this.teams = teams;
    this.ledger = ledger;
    this.now = now;
  }

  public Memberships teams() {
    return teams;
  }

  /** Whether the session has a team's budget that cannot be judged yet. */
  public boolean awaitsLedger(SessionOwner owner) {
    return !ledger.isLoaded() && teams.budgetedTeamOf(owner).isPresent();
  }

  /** Of the budgets that bind a session. */
  public List<BudgetUse> usesOf(SessionOwner owner) {
    return teams
        .budgetedTeamOf(owner)
        .map(team -> usesOf(team, List.of(owner.user())))
        .orElse(List.of());
  }

  /** Of the team's budget, and of the member budget for everyone who has spent in its period. */
  public List<BudgetUse> usesOf(Team team) {
    return usesOf(team, ledger.usersOf(team.id())).stream()
        .filter(use -> use.user() == null || use.tokens() > 0 || use.costUsd() > 0)
        .toList();
  }

  /** Of the team's budget, and of the member budget for each of those users. */
  public List<BudgetUse> usesOf(Team team, List<String> users) {
    return Stream.concat(
            Stream.ofNullable(team.budget())
                .map(budget -> use(new Account(team.id(), null), budget)),
            Stream.ofNullable(team.memberBudget())
                .flatMap(
                    budget ->
                        users.stream().map(user -> use(new Account(team.id(), user), budget))))
        .toList();
  }

  /**
   * Why no work may be done with these settings, if a budget forbids it.
   *
   * @param offer absent if no worker has said what the agent can do
   */
  public Optional<Failure> objectionTo(
      SessionOwner owner, Settings settings, WorkerReport.@Nullable AgentOffer offer) {
    List<BudgetUse> uses = usesOf(owner);
    return uses.stream()
        .filter(use -> use.percent() >= 100)
        .max(Comparator.comparing(BudgetUse::resetsAt))
        .map(
            use ->
                new Failure(
                    ErrorCode.BUDGET_EXCEEDED.toString(),
                    describe(use) + " Until then, only an admin can raise it."))
        .or(() -> uncounted(owner, settings, offer))
        .or(
            () ->
                uses.stream()
                    .filter(
                        use ->
                            use.budget().costUsd() != null
                                && ledger.cannotPrice(settings.agent(), settings.model()))
                    .findFirst()
                    .map(
                        use ->
                            unenforceable(
                                "Agent '%s' reports no cost and its model has no price, so the budget of team '%s' cannot be kept. An admin can add the model to 'prices' in drover.yaml."
                                    .formatted(settings.agent(), use.team()))));
  }

  /** The part of {@link #objectionTo} that no spending changes. */
  public Optional<Failure> uncounted(
      SessionOwner owner, Settings settings, WorkerReport.@Nullable AgentOffer offer) {
    boolean counts =
        settings.turns()
            && (offer == null
                || offer.isDemonstration()
                || offer.has(AgentFeature.USAGE)
                || offer.has(AgentFeature.METERING));
    return teams
        .budgetedTeamOf(owner)
        .filter(team -> !counts)
        .map(
            team ->
                unenforceable(
                    "Agent '%s' does not count its tokens, so the budget of team '%s' cannot be kept. Use another agent."
                        .formatted(settings.agent(), team.id())));
  }

  /** Two sentences: what has been spent of the nearest limit, and when the count begins again. */
  static String describe(BudgetUse use) {
    PeriodBudget budget = use.budget();
    Double cost = budget.costUsd();
    String figures =
        cost != null
                && percentOf(Amount.microsOf(use.costUsd()), Amount.microsOf(cost)) >= use.percent()
            ? Dollars.format(use.costUsd()) + " of " + Dollars.format(cost)
            : String.format(Locale.ROOT, "%,d of %,d tokens", use.tokens(), budget.tokens());
    return "%s has used %d%% of %s: %s. The count begins again at %s."
        .formatted(
            use.user() == null ? "Team '" + use.team() + "'" : use.user(),
            use.percent(),
            (use.user() == null ? "its %s budget" : "their %s budget in team '" + use.team() + "'")
                .formatted(budget.per() == PeriodBudget.Per.DAY ? "daily" : "monthly"),
            figures,
            TIME.format(use.resetsAt().atZone(zoneOf(budget))));
  }

  private BudgetUse use(Account account, PeriodBudget budget) {
    ZoneId zone = zoneOf(budget);
    boolean daily = budget.per() == PeriodBudget.Per.DAY;
    LocalDate today = LocalDate.ofInstant(now, zone);
    LocalDate first = daily ? today : today.withDayOfMonth(1);
    LocalDate next = daily ? first.plusDays(1) : first.plusMonths(1);
    Amount spent = ledger.spent(account, first.atStartOfDay(zone).toInstant());
    int percent =
        Math.max(
            budget.tokens() == null ? 0 : percentOf(spent.tokens(), budget.tokens()),
            budget.costUsd() == null
                ? 0
                : percentOf(spent.microUsd(), Amount.microsOf(budget.costUsd())));
    return new BudgetUse(
        account.team(),
        account.user(),
        budget,
        spent.dollars(),
        spent.tokens(),
        percent,
        next.atStartOfDay(zone).toInstant());
  }

  private static int percentOf(long spent, long limit) {
    return (int) (100.0 * spent / Math.max(1, limit));
  }

  private static ZoneId zoneOf(PeriodBudget budget) {
    return ZoneId.of(requireNonNullElse(budget.timezone(), "UTC"));
  }

  private static Failure unenforceable(String why) {
    return new Failure(ErrorCode.BUDGET_UNENFORCEABLE.toString(), why);
  }
}
