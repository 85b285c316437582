package dev.drover.launcher.commands;

import dev.drover.model.SessionId;
import dev.drover.model.Text;
import dev.drover.model.api.SessionView;
import dev.drover.model.event.Access;
import dev.drover.model.session.Session;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Lets others into a session. */
@Command(name = "share", description = "Let a user view or control a session, or list who may.")
public final class ShareCommand implements Callable<Integer> {
  @Mixin private SessionArgument session = new SessionArgument();

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "USER",
      description = "A user, or '*' for everyone.")
  private @Nullable String user;

  @Parameters(
      index = "2",
      arity = "0..1",
      paramLabel = "ACCESS",
      description = "view, control or none (default: view).")
  private Access access = Access.VIEW;

  @Override
  public Integer call() {
    SessionId id = session.id();
    if (user != null) {
      Optional.ofNullable(session.client().share(id, user, access).warning())
          .map(Text::printable)
          .ifPresent(System.err::println);
    }
    SessionView view = session.client().session(id);
    Table table = new Table("USER", "ACCESS");
    table.add(view.owner(), "owner");
    view.sharedWith()
        .forEach((name, given) -> table.add(name, given.name().toLowerCase(Locale.ROOT)));
    table.print();
    Access everyone = view.sharedWith().get(Session.EVERYONE);
    if (user != null
        && everyone != null
        && (access == Access.NONE || (access == Access.VIEW && everyone == Access.CONTROL))) {
      System.err.printf(
          "%s can still %s it, as everyone can. To end that: drover share %s '*' none%n",
          user, everyone.name().toLowerCase(Locale.ROOT), id);
    }
    return 0;
  }
}
