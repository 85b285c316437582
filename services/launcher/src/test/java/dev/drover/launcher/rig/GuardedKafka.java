package dev.drover.launcher.rig;

import dev.drover.platform.config.CommandWords;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;

/**
 * A real broker with TLS, SASL and an authorizer that allows nothing by default. Each user's
 * password is its name and "-password".
 */
public final class GuardedKafka {
  private static final Pattern OPERATION = Pattern.compile("--operation (\\w+)");

  public final String bootstrap;
  private final KafkaProcess broker;

  public GuardedKafka(Machine machine, Certificate certificate, String... users) {
    broker =
        new KafkaProcess(
            machine,
            "SASL_SSL",
            """
      authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
      super.users=User:ANONYMOUS
      ssl.keystore.type=PEM
      ssl.keystore.location=%s
      sasl.enabled.mechanisms=PLAIN
      listener.name.client.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required %s;
      """
                .formatted(
                    Machine.write(
                        machine.home.resolve("broker.pem"), certificate.key() + certificate.pem()),
                    Stream.of(users)
                        .map(user -> "user_%1$s=\"%1$s-password\"".formatted(user))
                        .collect(Collectors.joining(" "))));
    bootstrap = broker.client;
  }

  /** A client that may do anything. */
  public Admin admin() {
    return broker.admin();
  }

  /** Takes what {@code drover acls} prints. */
  public void allow(String lines) {
    List<AclBinding> acls =
        lines
            .lines()
            .flatMap(
                line -> {
                  List<String> words = CommandWords.split(line);
                  UnaryOperator<String> option = name -> words.get(words.indexOf(name) + 1);
                  ResourcePattern topic =
                      new ResourcePattern(
                          ResourceType.TOPIC,
                          option.apply("--topic"),
                          PatternType.valueOf(
                              option.apply("--resource-pattern-type").toUpperCase(Locale.ROOT)));
                  return OPERATION
                      .matcher(line)
                      .results()
                      .map(
                          found ->
                              new AclBinding(
                                  topic,
                                  new AccessControlEntry(
                                      option.apply("--allow-principal"),
                                      "*",
                                      AclOperation.fromString(
                                          found.group(1).replaceAll("(?<=.)(?=[A-Z])", "_")),
                                      AclPermissionType.ALLOW)));
                })
            .toList();
    try (Admin admin = admin()) {
      admin.createAcls(acls).all().toCompletionStage().toCompletableFuture().join();
    }
  }
}
