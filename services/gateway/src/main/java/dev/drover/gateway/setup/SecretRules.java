package dev.drover.gateway.setup;

import dev.drover.gateway.api.Fields;
import dev.drover.gateway.api.Problem;
import dev.drover.model.api.NewSecret;
import dev.drover.platform.members.WorkerReport;
import dev.drover.platform.settings.StoredSecret;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What a new secret must look like. Each check throws a refusal that never quotes the value. Pure.
 */
final class SecretRules {
  /** Redacting a model's name or an endpoint would garble transcripts, and protect nothing. */
  private static final Pattern PLAIN_NAME = Pattern.compile(".*(BASE_URL|API_BASE|MODEL)");

  private static final Pattern HEADER_VALUE = Pattern.compile("[!-~]([ -~]{0,8190}[!-~])?");

  private SecretRules() {}

  static boolean isPlain(NewSecret asked) {
    return asked.plain()
        || (PLAIN_NAME.matcher(asked.name()).matches() && !asked.value().matches("(?s).*[@?].*"));
  }

  static void checkCanBeHeld(NewSecret asked) {
    String remedy =
        asked.hosts().isEmpty() ? " It has hosts from before. Clear them to set this value." : "";
    if (asked.plain()) {
      throw Problem.invalid(
          "A plain value is shown to everyone, so it cannot have hosts." + remedy);
    }
    if (!HEADER_VALUE.matcher(asked.value()).matches()) {
      throw Problem.invalid(
          "A secret with hosts is sent in an HTTP header, so it must be one line of at most 8,192 ASCII characters, with no space at either end."
              + remedy);
    }
  }

  static void check(NewSecret asked) {
    if (asked.clearHosts() && !asked.hosts().isEmpty()) {
      throw Problem.invalid("Give 'hosts' or 'clearHosts', and not both.");
    }

    if (asked.personal() && asked.project() != null) {
      throw Problem.invalid("A personal secret is for all of your sessions. Leave 'project' out.");
    }
    if (asked.git() != null) {
      GitCredentialRules.check(asked, asked.git());
      return;
    }
    if (asked.agent() == null && asked.project() == null) {
      throw Problem.invalid(
          asked.personal()
              ? "A personal secret is for an 'agent' or for 'git'. Give one."
              : "A secret belongs to an 'agent' or to a 'project'. Give one, or both.");
    }
    Fields.checkVariable(asked.name(), asked.value());
    StoredSecret.checkVariable(asked.name(), asked.value());
  }

  /** A person or a project can give an agent keys, and no settings. */
  static void checkIsKey(NewSecret asked, WorkerReport.AgentOffer agent) {
    String whose = asked.personal() ? "A personal secret" : "A project's secret for an agent";
    List<String> keys = agent.about().keys();
    if (!keys.contains(asked.name()) && !StoredSecret.namesAKey(asked.name())) {
      throw Problem.invalid(
          "%s is a key, with a name in capitals that ends in KEY, TOKEN, SECRET or PASSWORD%s. %s is a setting, which an admin sets for the whole agent."
              .formatted(whose, keys.isEmpty() ? "" : ", such as " + keys.get(0), asked.name()));
    }
    if (asked.plain()) {
      throw Problem.invalid(whose + " is never shown. Leave 'plain' out.");
    }
  }
}
