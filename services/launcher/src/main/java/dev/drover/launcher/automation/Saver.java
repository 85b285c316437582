package dev.drover.launcher.automation;

import dev.drover.client.AutomationsClient;
import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.model.api.Automation;
import dev.drover.model.api.AutomationView;
import dev.drover.model.api.NewAutomation;
import dev.drover.model.internal.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Saves automations, and prints what each save has done. */
final class Saver {
  private final GatewayOptions gatewayOptions;
  private final AutomationsClient automations;

  /** Those that the caller could see before any save. */
  private final Map<String, AutomationView> stored = new TreeMap<>();

  Saver(GatewayOptions gatewayOptions) {
    this.gatewayOptions = gatewayOptions;
    this.automations = gatewayOptions.startedClient().automations();
    automations.list().forEach(view -> stored.put(view.automation().id(), view));
  }

  Change changeBy(Automation wanted) {
    return Change.of(stored.get(wanted.id()), wanted);
  }

  /** An admin sees everyone's automations, and a file's id may be the same by chance. */
  void checkIsNotAnothers(Automation wanted) {
    AutomationView old = stored.get(wanted.id());
    if (old != null
        && changeBy(wanted) != Change.UNCHANGED
        && !old.owner().equals(gatewayOptions.client().me().user())) {
      throw ErrorCode.CONFLICT.exception(
          "The automation '%s' is %s's, and runs with their credentials. Choose another id, or change it with 'apply --any-owner'."
              .formatted(wanted.id(), old.owner()));
    }
  }

  /** The caller's own that are not among these ids. An admin sees other people's too. */
  List<String> ownOtherThan(List<String> ids) {
    String caller = gatewayOptions.client().me().user();
    return stored.values().stream()
        .filter(view -> view.owner().equals(caller))
        .map(view -> view.automation().id())
        .filter(id -> !ids.contains(id))
        .toList();
  }

  /** A stored secret cannot be read, so a request that gives one is always sent. */
  void save(NewAutomation request) {
    String id = request.automation().id();
    AutomationView before = stored.get(id);
    Change change = changeBy(request.automation());
    if (change == Change.UNCHANGED) {
      if (request.secret() != null) {
        automations.save(request);
      }
      System.out.println(id + ": unchanged" + (request.secret() == null ? "" : ", secret set"));
      return;
    }
    AutomationView view =
        AutomationText.withFullUrl(automations.save(request), gatewayOptions.printableAddress());
    boolean isNewSecret =
        request.secret() == null
            && view.secret() != null
            && (before == null || before.automation().trigger() == null);
    System.out.println(id + ": " + change);
    System.out.print(AutomationText.saved(view, isNewSecret));
    if (isNewSecret) {
      System.err.println(
          "Give its sender that URL and secret. If the secret is lost: drover automations secret "
              + id);
    }
  }
}
