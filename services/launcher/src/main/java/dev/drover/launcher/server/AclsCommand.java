package dev.drover.launcher.server;

import dev.drover.launcher.program.UsageException;
import dev.drover.platform.members.Role;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Prints a service's Kafka ACLs. */
@Command(
    name = "acls",
    description =
        "Print the least Kafka ACLs of a service, as lines of arguments for kafka-acls.sh.")
public final class AclsCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "SERVICE", description = "gateway, worker or discovery.")
  private Role role = Role.GATEWAY;

  @Parameters(
      index = "1",
      paramLabel = "PRINCIPAL",
      description = "The service's Kafka principal, such as User:drover-gateway.")
  private String principal = "";

  @Mixin private ServerOptions server = new ServerOptions();

  @Override
  public Integer call() {
    if (!principal.matches("\\w+:[\\w.,=@/ -]+")) {
      throw new UsageException("A principal looks like User:drover-gateway.");
    }
    for (KafkaAcls.Grant grant : KafkaAcls.of(role, server.config().kafka().topics())) {
      System.out.println(
          "--add --allow-principal '%s' --topic %s --resource-pattern-type %s --operation %s"
              .formatted(
                  principal,
                  grant.topic(),
                  grant.prefixed() ? "prefixed" : "literal",
                  String.join(" --operation ", grant.operations())));
    }
    return 0;
  }
}
