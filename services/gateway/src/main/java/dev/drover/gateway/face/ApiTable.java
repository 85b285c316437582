package dev.drover.gateway.face;

import dev.drover.gateway.access.AccessOperations;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Problem;
import dev.drover.gateway.audit.AuditOperations;
import dev.drover.gateway.automations.AutomationOperations;
import dev.drover.gateway.batches.BatchOperations;
import dev.drover.gateway.channels.ChannelOperations;
import dev.drover.gateway.fleet.WorkerOperations;
import dev.drover.gateway.imports.ImportOperations;
import dev.drover.gateway.monitor.MonitorOperations;
import dev.drover.gateway.pullrequests.PullRequestOperations;
import dev.drover.gateway.reports.ReportOperations;
import dev.drover.gateway.sessions.SessionOperations;
import dev.drover.gateway.setup.AgentOperations;
import dev.drover.gateway.setup.SetupOperations;
import dev.drover.gateway.tasks.TaskOperations;
import dev.drover.gateway.teams.TeamOperations;
import dev.drover.gateway.turns.TurnOperations;
import dev.drover.gateway.users.UserOperations;
import dev.drover.gateway.webhook.WebhookOperations;
import dev.drover.gateway.workspace.RewindOperations;
import dev.drover.gateway.workspace.WorkspaceOperations;
import dev.drover.model.DroverException;
import dev.drover.model.Text;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every operation of the API: the constants of each feature's {@code Operations} class. */
public final class ApiTable {
  /**
   * In the order of the reference. The first sentence of a class's Javadoc is its heading there.
   */
  private static final List<Class<?>> FEATURES =
      List.of(
          SessionOperations.class,
          TurnOperations.class,
          ImportOperations.class,
          WorkspaceOperations.class,
          RewindOperations.class,
          ChannelOperations.class,
          PullRequestOperations.class,
          TaskOperations.class,
          BatchOperations.class,
          AutomationOperations.class,
          ReportOperations.class,
          AgentOperations.class,
          SetupOperations.class,
          WorkerOperations.class,
          WebhookOperations.class,
          TeamOperations.class,
          AccessOperations.class,
          UserOperations.class,
          AuditOperations.class,
          MonitorOperations.class,
          FaceOperations.class);

  private static final List<Operation<?, ?>> ALL =
      constants().<Operation<?, ?>>map(ApiTable::valueOf).toList();

  private static final Map<String, Operation<?, ?>> BY_NAME =
      ALL.stream().collect(Collectors.toUnmodifiableMap(Operation::name, operation -> operation));

  private ApiTable() {}

  public static List<Operation<?, ?>> all() {
    return ALL;
  }

  /** Throws a {@link DroverException} if no operation has the name. */
  public static Operation<?, ?> named(String name) {
    return Optional.ofNullable(BY_NAME.get(name)).orElseThrow(() -> noSuchOp(name));
  }

  /** The constant that declares an operation, which has its Javadoc. */
  public static Optional<Field> declarationOf(Operation<?, ?> operation) {
    return constants().filter(constant -> valueOf(constant).equals(operation)).findFirst();
  }

  private static Stream<Field> constants() {
    return FEATURES.stream()
        .flatMap(feature -> Stream.of(feature.getDeclaredFields()))
        .filter(field -> field.getType() == Operation.class);
  }

  static DroverException noSuchOp(String name) {
    return Problem.invalid("There is no op '" + Text.oneLine(name, 40) + "'.");
  }

  private static Operation<?, ?> valueOf(Field constant) {
    try {
      constant.setAccessible(true);
      return (Operation<?, ?>) constant.get(null);
    } catch (IllegalAccessException e) {
      throw new LinkageError("Cannot read " + constant, e);
    }
  }
}
