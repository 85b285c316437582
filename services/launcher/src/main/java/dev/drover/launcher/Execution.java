package dev.drover.launcher;

import dev.drover.launcher.commands.GatewayOptions;
import dev.drover.launcher.program.FailurePrinter;
import dev.drover.launcher.program.JsonLogs;
import dev.drover.launcher.program.TlsTrust;
import dev.drover.launcher.program.UsageException;
import dev.drover.model.DroverException;
import dev.drover.model.internal.ErrorCode;
import dev.drover.platform.config.CommandWords;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * Runs a parsed command, and reports its failure. Lambdas would keep picocli's interfaces, which
 * are Java 5, out of the class archive.
 */
final class Execution
    implements CommandLine.IExecutionStrategy,
        CommandLine.IExecutionExceptionHandler,
        CommandLine.IParameterExceptionHandler {
  private static final String FIELD = "(?:The request is not valid: )?'([a-zA-Z]+)'";

  private final Supplier<CommandLine> everyCommand;

  Execution(Supplier<CommandLine> everyCommand) {
    this.everyCommand = everyCommand;
  }

  @Override
  public int execute(CommandLine.ParseResult parsed) {
    String authorities = System.getenv().getOrDefault("DROVER_CA", "");
    try {
      JsonLogs.choose(System.getenv().getOrDefault("DROVER_LOG_FORMAT", ""));
      if (!authorities.isEmpty()) {
        TlsTrust.add(CommandWords.path(authorities, Path.of("").toAbsolutePath()));
      }
    } catch (DroverException e) {
      return FailurePrinter.report(e);
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  @Override
  public int handleExecutionException(
      Exception failure, CommandLine command, CommandLine.ParseResult parsed) {
    return FailurePrinter.report(
        ErrorCode.UNAUTHORIZED.matches(failure)
            ? advisingLogin(failure, command)
            : namingFlags(failure, command));
  }

  /** The gateway speaks of a token, and the user of {@code drover login} has never seen one. */
  private static Exception advisingLogin(Exception refusal, CommandLine command) {
    return gatewayOptionsOf(command.getCommandSpec())
        .flatMap(options -> options.signedInTo().stream())
        .<Exception>map(
            url ->
                ErrorCode.UNAUTHORIZED.exception(
                    "Your sign-in has ended. Sign in again with: drover login " + url))
        .findFirst()
        .orElse(refusal);
  }

  private static Stream<GatewayOptions> gatewayOptionsOf(CommandLine.Model.CommandSpec spec) {
    return spec.userObject() instanceof GatewayOptions options
        ? Stream.of(options)
        : spec.mixins().values().stream().flatMap(Execution::gatewayOptionsOf);
  }

  /** The gateway names the field of a request, and the user has given a flag. */
  private static Exception namingFlags(Exception failure, CommandLine command) {
    if (!(failure instanceof DroverException refusal)
        || !ErrorCode.INVALID_REQUEST.matches(refusal)) {
      return failure;
    }
    Matcher field = Pattern.compile(FIELD).matcher(String.valueOf(refusal.getMessage()));
    if (!field.lookingAt()) {
      return failure;
    }
    String flag = "--" + field.group(1).replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    return command.getCommandSpec().optionsMap().containsKey(flag)
        ? ErrorCode.INVALID_REQUEST.exception(field.replaceFirst(flag))
        : failure;
  }

  @Override
  public int handleParseException(CommandLine.ParameterException mistake, String[] words) {
    return FailurePrinter.report(
        new UsageException(new UsageMistake(mistake, List.of(words), everyCommand).explain()));
  }
}
