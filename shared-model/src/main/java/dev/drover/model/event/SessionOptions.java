package dev.drover.model.event;

import dev.drover.model.internal.Records;
import dev.drover.model.internal.SinceFold;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A session's optional settings. In JSON they stand beside the session's other fields.
 *
 * <p>A request, the log and a session's view all hold this one record, so each new setting is added
 * here alone. Make one with {@link #builder}: the constructor gains an argument with each setting.
 *
 * @param budget the most that the session may spend
 * @param approvalTimeout how long an approval or a question may wait before it is denied, such as
 *     2h
 * @param delegation lets the session's agent dispatch tasks
 * @param recovery waits out a provider's limit or outage, or gives the work to another agent
 * @param onFailure what happens to the queue after a turn has failed and no follow-up is due
 * @param team the team that pays for the session; by default its owner's team. It cannot be changed
 *     later.
 * @param adminBudget the {@code budget} that an admin last set. Only an admin can raise the budget
 *     above it. Drover fills this in.
 * @param verify the check that follows each turn
 */
public record SessionOptions(
    @SinceFold(2) @Nullable Budget budget,
    @SinceFold(2) @Nullable Duration approvalTimeout,
    @Nullable Delegation delegation,
    @SinceFold(3) @Nullable Recovery recovery,
    @SinceFold(3) @Nullable OnFailure onFailure,
    @SinceFold(3) @Nullable String team,
    @Nullable Budget adminBudget,
    @SinceFold(3) @Nullable Verify verify) {

  public static final SessionOptions NONE = builder().build();

  public static Builder builder() {
    return new Builder(Map.of());
  }

  public Builder toBuilder() {
    return new Builder(Records.valuesOf(this));
  }

  /** Collects settings. Null takes one away. */
  public static final class Builder {
    private final Map<String, @Nullable Object> values;

    private Builder(Map<String, @Nullable Object> values) {
      this.values = new HashMap<>(values);
    }

    public Builder budget(@Nullable Budget limits) {
      return set("budget", limits);
    }

    public Builder approvalTimeout(@Nullable Duration limit) {
      return set("approvalTimeout", limit);
    }

    public Builder delegation(@Nullable Delegation limits) {
      return set("delegation", limits);
    }

    public Builder recovery(@Nullable Recovery plan) {
      return set("recovery", plan);
    }

    public Builder onFailure(@Nullable OnFailure step) {
      return set("onFailure", step);
    }

    public Builder team(@Nullable String id) {
      return set("team", id);
    }

    public Builder adminBudget(@Nullable Budget limits) {
      return set("adminBudget", limits);
    }

    public Builder verify(@Nullable Verify check) {
      return set("verify", check);
    }

    public SessionOptions build() {
      return Records.make(SessionOptions.class, values);
    }

    private Builder set(String component, @Nullable Object value) {
      values.put(component, value);
      return this;
    }
  }
}
