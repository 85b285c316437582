package dev.drover.model.event;

import dev.drover.model.api.Project;
import java.util.List;
import java.util.stream.Stream;

/**
 * How one session's skills differ from its project's.
 *
 * @param add skills to add. Each replaces any skill of the project with the same name.
 * @param remove the names of skills to go without
 */
public record Skills(List<Project.Skill> add, List<String> remove) {
  public static final Skills NONE = new Skills(List.of(), List.of());

  /** What a session has whose project has these. */
  public List<Project.Skill> over(List<Project.Skill> projects) {
    return Stream.concat(
            projects.stream()
                .filter(skill -> !remove.contains(skill.name()) && !adds(skill.name())),
            add.stream())
        .toList();
  }

  /** These differences, and then further ones. */
  public Skills then(Skills later) {
    return new Skills(
        later.over(add),
        Stream.concat(remove.stream(), later.remove.stream())
            .filter(name -> !later.adds(name))
            .distinct()
            .toList());
  }

  private boolean adds(String name) {
    return add.stream().anyMatch(skill -> skill.name().equals(name));
  }
}
