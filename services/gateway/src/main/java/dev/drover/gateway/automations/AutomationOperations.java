package dev.drover.gateway.automations;

import static dev.drover.gateway.api.Operation.Trait.ADDS_WORK;
import static dev.drover.gateway.api.Operation.Trait.IDEMPOTENT;

import com.fasterxml.jackson.databind.JsonNode;
import dev.drover.gateway.api.NoFields;
import dev.drover.gateway.api.Operation;
import dev.drover.gateway.api.Right;
import dev.drover.gateway.api.Status;
import dev.drover.model.api.AutomationPreview;
import dev.drover.model.api.AutomationRun;
import dev.drover.model.api.AutomationRunPage;
import dev.drover.model.api.AutomationSample;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.internal.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Automations. An automation starts work on a schedule or a trigger. Only its owner and admins can
 * see it.
 */
public final class AutomationOperations {
  record OneAutomation(String automation) {}

  record OneRun(String automation, String run) {}

  /** The automations that the caller may see, by their ids. */
  record AutomationList(List<AutomationView> automations) {}

  /**
   * Asks for a page of an automation's runs.
   *
   * @param status only the runs with this status
   * @param offset how many of the newest to leave out
   */
  record RunQuery(
      String automation,
      AutomationRun.@Nullable Status status,
      @Schema(min = 0) int offset,
      @Schema(min = 1, max = AutomationQueries.MAX_LISTED, byDefault = "100")
          @Nullable Integer limit) {}

  /**
   * Fires an automation by hand, whatever its filter says.
   *
   * @param event stands in for the body of a delivery
   * @param eventName what a forge's header calls it; by default it is told from the body
   */
  record ManualRun(String automation, @Nullable JsonNode event, @Nullable String eventName) {}

  /**
   * The reply has {@code next} for a schedule, or {@code url} and {@code secret} for a trigger. No
   * other operation returns the secret.
   */
  static final Operation<NewAutomation, AutomationView> SAVE_AUTOMATION =
      Operation.post("saveAutomation", "/v1/automations", NewAutomation.class, AutomationView.class)
          .summary("Make or replace an automation")
          .needs(Right.WORK)
          .status(201)
          .traits(ADDS_WORK)
          .auditing("id")
          .adjusting(AutomationForm::adjust)
          .handledBy(Automations.class, Automations::save);

  static final Operation<NoFields, AutomationList> AUTOMATIONS =
      Operation.get("automations", "/v1/automations", NoFields.class, AutomationList.class)
          .summary("List your automations. An admin gets everyone's")
          .needs(Right.SIGNED_IN)
          .rpc("ListAutomations")
          .handledBy(
              AutomationQueries.class,
              (queries, in, call) -> queries.list(call.caller()).map(AutomationList::new));

  static final Operation<OneAutomation, AutomationView> AUTOMATION =
      Operation.get(
              "automation",
              "/v1/automations/{automation}",
              OneAutomation.class,
              AutomationView.class)
          .summary("Get an automation")
          .needs(Right.SIGNED_IN)
          .rpc("GetAutomation")
          .handledBy(
              AutomationQueries.class,
              (queries, in, call) -> queries.get(in.automation(), call.caller()));

  static final Operation<OneAutomation, Status> REMOVE_AUTOMATION =
      Operation.delete(
              "removeAutomation", "/v1/automations/{automation}", OneAutomation.class, Status.class)
          .summary("Forget an automation and its runs. Its tasks stay")
          .needs(Right.WORK)
          .auditing("automation")
          .handledBy(
              Automations.class, (all, in, call) -> all.remove(in.automation(), call.caller()));

  static final Operation<OneAutomation, AutomationView> PAUSE_AUTOMATION =
      Operation.post(
              "pauseAutomation",
              "/v1/automations/{automation}/pause",
              OneAutomation.class,
              AutomationView.class)
          .summary("Start no more runs of an automation")
          .needs(Right.WORK)
          .auditing("automation")
          .handledBy(
              Automations.class,
              (all, in, call) -> all.setPaused(in.automation(), true, call.caller()));

  static final Operation<OneAutomation, AutomationView> RESUME_AUTOMATION =
      Operation.post(
              "resumeAutomation",
              "/v1/automations/{automation}/resume",
              OneAutomation.class,
              AutomationView.class)
          .summary("Resume an automation that a person or Drover has paused")
          .needs(Right.WORK)
          .traits(ADDS_WORK)
          .auditing("automation")
          .handledBy(
              Automations.class,
              (all, in, call) -> all.setPaused(in.automation(), false, call.caller()));

  static final Operation<AutomationSample, AutomationPreview> TRY_AUTOMATION =
      Operation.post(
              "tryAutomation",
              "/v1/automations/try",
              AutomationSample.class,
              AutomationPreview.class)
          .summary("Check an automation, and say what it would do with a delivery")
          .needs(Right.WORK)
          .adjusting(AutomationForm::adjust)
          .handledBy(Previews.class, Previews::of);

  /** The trigger's filter does not apply. */
  static final Operation<ManualRun, AutomationRun> RUN_AUTOMATION =
      Operation.post(
              "runAutomation",
              "/v1/automations/{automation}/run",
              ManualRun.class,
              AutomationRun.class)
          .summary("Fire an automation now")
          .needs(Right.WORK)
          .status(202)
          .traits(IDEMPOTENT, ADDS_WORK)
          .auditing("automation")
          .handledBy(Firings.class, Firings::byHand);

  static final Operation<RunQuery, AutomationRunPage> AUTOMATION_RUNS =
      Operation.get(
              "automationRuns",
              "/v1/automations/{automation}/runs",
              RunQuery.class,
              AutomationRunPage.class)
          .summary("List an automation's runs, newest first")
          .needs(Right.SIGNED_IN)
          .rpc("ListAutomationRuns")
          .handledBy(AutomationQueries.class, AutomationQueries::runs);

  static final Operation<OneRun, AutomationRun> AUTOMATION_RUN =
      Operation.get(
              "automationRun",
              "/v1/automations/{automation}/runs/{run}",
              OneRun.class,
              AutomationRun.class)
          .summary("Get one run of an automation")
          .needs(Right.SIGNED_IN)
          .rpc("GetAutomationRun")
          .handledBy(AutomationQueries.class, AutomationQueries::run);

  static final Operation<OneRun, AutomationRun> CANCEL_AUTOMATION_RUN =
      Operation.post(
              "cancelAutomationRun",
              "/v1/automations/{automation}/runs/{run}/cancel",
              OneRun.class,
              AutomationRun.class)
          .summary("Take a run off the queue, or end its task or batch")
          .needs(Right.WORK)
          .status(202)
          .handledBy(Automations.class, Automations::cancel);

  private AutomationOperations() {}
}
