package dev.drover.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaCodeUnitAccess;
import dev.drover.launcher.rig.ProductCode;
import dev.drover.launcher.server.ServeCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Command;

/** The commands that {@code launch.sh} runs with few jars must not reach another, on any path. */
class ShortClassPathTest {
  /** The packages of the jars that the build puts into {@code target/commands}. */
  private static final Pattern PRESENT =
      Pattern.compile(
          "(javax?|picocli|org\\.slf4j|com\\.fasterxml\\.jackson\\.(annotation|core|databind)"
              + "|dev\\.drover\\.(client|launcher|model|platform))\\..*");

  private final JavaClasses code = ProductCode.CLASSES;

  @Test
  void eachSuchCommandCallsOnlyWhatIsOnThatClassPath() throws IOException {
    Matcher pattern =
        Pattern.compile("in\n([a-z |\\\\\n]+)\\)\n +archive=commands.jsa")
            .matcher(Files.readString(Path.of("../../deploy/launch.sh")));
    assertThat(pattern.find()).isTrue();
    List<String> names = List.of(pattern.group(1).strip().split("[^a-z]+"));
    List<Class<?>> commands =
        Stream.of(Main.class.getAnnotation(Command.class).subcommands())
            .filter(command -> names.contains(command.getAnnotation(Command.class).name()))
            .toList();

    assertThat(commands).hasSameSizeAs(names);
    assertThat(commands).allSatisfy(command -> assertThat(absentFor(command)).isEmpty());
    assertThat(absentFor(Execution.class)).isEmpty();
    assertThat(absentFor(ServeCommand.class)).isNotEmpty();
  }

  /** The absent classes that the command's code, or any that it may call, uses. */
  private Set<String> absentFor(Class<?> command) {
    Set<String> absent = new TreeSet<>();
    Set<JavaCodeUnit> seen = new HashSet<>();
    Deque<JavaCodeUnit> due = new ArrayDeque<>();
    withSubcommands(command).forEach(each -> due.addAll(code.get(each).getCodeUnits()));
    while (!due.isEmpty()) {
      JavaCodeUnit unit = due.pop();
      if (!seen.add(unit)) {
        continue;
      }
      unit.getOwner().getStaticInitializer().ifPresent(due::add);
      for (var access : unit.getAccessesFromSelf()) {
        JavaClass owner = access.getTargetOwner().getBaseComponentType();
        if (!owner.isPrimitive() && !PRESENT.matcher(owner.getName()).matches()) {
          absent.add(owner.getName());
        } else if (code.contain(owner.getName()) && access instanceof JavaCodeUnitAccess<?> call) {
          call.getTarget().resolveMember().ifPresent(due::add);
        }
      }
    }
    return absent;
  }

  private static Stream<Class<?>> withSubcommands(Class<?> command) {
    return Stream.concat(
        Stream.of(command),
        Stream.ofNullable(command.getAnnotation(Command.class))
            .flatMap(declared -> Stream.of(declared.subcommands()))
            .flatMap(ShortClassPathTest::withSubcommands));
  }
}
