package dev.drover.launcher.commands;

import dev.drover.launcher.program.UsageException;
import dev.drover.model.api.SessionChange;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Budget;
import dev.drover.model.event.Skills;
import dev.drover.model.event.Verify;
import dev.drover.model.json.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Changes a session's settings. */
@Command(
    name = "set",
    description = "Change a session's settings. An empty text puts the default back.")
public final class SetCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "The agent's model, from the next turn.")
  private @Nullable String model;

  @Option(
      names = "--mode",
      paramLabel = "NAME",
      description = "The agent's mode, from the next turn.")
  private @Nullable String mode;

  @Option(
      names = "--reasoning",
      paramLabel = "LEVEL",
      description = "How hard the model thinks, from the next turn.")
  private @Nullable String reasoning;

  @Option(
      names = "--approvals",
      paramLabel = "POLICY",
      description = "ask, allow, deny, or one of 'drover policies'.")
  private @Nullable String approvals;

  @Option(
      names = "--approval-timeout",
      paramLabel = "TIME",
      description = "Deny a request that nobody has answered after this long.")
  private @Nullable String approvalTimeout;

  @Option(names = "--title", paramLabel = "TEXT", description = "The session's name in lists.")
  private @Nullable String title;

  @Option(
      names = "--label",
      paramLabel = "KEY=VALUE",
      description = "Set a label, or with no value remove it.")
  private Map<String, String> labels = new HashMap<>();

  @Option(names = "--add-skill", paramLabel = "DIR", description = "A folder with a SKILL.md.")
  private List<Path> added = new ArrayList<>();

  @Option(
      names = "--remove-skill",
      paramLabel = "NAME",
      description = "Remove a skill of the session, or of its project.")
  private List<String> removed = new ArrayList<>();

  @Mixin private BudgetOptions budget = new BudgetOptions();

  @Option(
      names = "--no-budget",
      description = "Remove the whole budget, apart from the limits that this command gives.")
  private boolean unlimited;

  @Mixin private CheckOptions verify = new CheckOptions();

  @Option(
      names = "--no-verify",
      description = "Remove the session's check. With --verify, reset the check's other settings.")
  private boolean unchecked;

  @Mixin private RecoveryOptions recovery = new RecoveryOptions();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  public Integer call() {
    SessionView before = session.view();
    Budget limits =
        budget.over(unlimited || before.budget() == null ? Budget.NONE : before.budget());
    Verify check = verify.over(unchecked ? null : before.options().verify());
    Skills skills = new Skills(added.stream().map(ProjectFiles::skillIn).toList(), removed);
    SessionChange change =
        new SessionChange(
            model,
            mode,
            reasoning,
            approvals,
            approvalTimeout,
            title,
            labelsOver(before.labels()),
            limits == null && unlimited ? Budget.NONE : limits,
            skills.equals(Skills.NONE) ? null : skills,
            recovery.over(before.options().recovery()),
            recovery.onFailure(),
            check == null && unchecked ? Verify.NONE : check);
    if (change.equals(SessionChange.NONE)) {
      throw new UsageException("Give something to change, such as --model.");
    }
    SessionView after = session.client().update(before.id(), change);
    if (json) {
      System.out.println(Json.text(after));
    } else {
      System.err.println("Changed " + after.id() + ".");
    }
    return 0;
  }

  private @Nullable Map<String, String> labelsOver(Map<String, String> before) {
    Map<String, String> all = new HashMap<>(before);
    labels.forEach((key, value) -> all.compute(key, (same, old) -> value.isEmpty() ? null : value));
    return labels.isEmpty() ? null : all;
  }
}
