package dev.drover.platform.config;

import dev.drover.platform.blobs.S3Settings;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The keys of drover.yaml that say where sessions' files go, and for how long. */
final class StorageKeys {

  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,62}");
  private static final String A_NAME = "letters, digits, '.', '_' and '-'";

  private StorageKeys() {}

  static WorkspaceSettings workspaces(YamlSection root) {
    WorkspaceSettings defaults = WorkspaceSettings.DEFAULT;
    YamlSection section =
        root.section("workspaces", "roots", "credentials", "timeout", "checkpointLimit");
    Map<String, WorkspaceSettings.Credential> credentials = new TreeMap<>();
    section
        .entries("credentials")
        .forEach((name, value) -> credentials.put(name, credential(value)));
    return new WorkspaceSettings(
        section.list("roots", YamlValue::path),
        credentials,
        section.get("timeout").map(YamlValue::duration).orElse(defaults.timeout()),
        section.get("checkpointLimit").map(YamlValue::bytes).orElse(defaults.checkpointBytes()));
  }

  static @Nullable S3Settings s3(YamlSection blobs) {
    YamlValue value = blobs.get("s3").orElse(null);
    if (value == null) {
      return null;
    }
    if (blobs.get("directory").isPresent()) {
      throw value.mustBe("left out if there is a 'directory'");
    }
    YamlSection s3 = value.section("endpoint", "bucket", "region", "accessKey", "secretKey");
    if (s3.get("accessKey").isPresent() != s3.get("secretKey").isPresent()) {
      throw value.mustBe("given both an 'accessKey' and a 'secretKey', or neither");
    }
    return new S3Settings(
        s3.get("endpoint").map(YamlValue::httpUrl).orElse(null),
        s3.required("bucket", value).matching(NAME, A_NAME),
        s3.get("region").map(region -> region.matching(NAME, A_NAME)).orElse("us-east-1"),
        s3.get("accessKey").map(YamlValue::secret).orElse(null),
        s3.get("secretKey").map(YamlValue::secret).orElse(null));
  }

  static Retention retention(YamlSection root) {
    Retention defaults = Retention.DEFAULT;
    YamlSection section =
        root.section(
            "retention",
            "events",
            "sessions",
            "workspaces",
            "interval",
            "kafkaSize",
            "eventsSize",
            "audit");
    return new Retention(
        time(section, "events", defaults.events()),
        time(section, "sessions", defaults.sessions()),
        time(section, "workspaces", defaults.workspaces()),
        section.get("interval").map(YamlValue::duration).orElse(defaults.interval()),
        section.get("kafkaSize").map(YamlValue::manyBytesWithUnit).orElse(null),
        section.get("eventsSize").map(YamlValue::manyBytesWithUnit).orElse(null),
        time(section, "audit", defaults.audit()));
  }

  private static WorkspaceSettings.Credential credential(YamlValue value) {
    YamlSection login = value.section("url", "username", "password");
    return new WorkspaceSettings.Credential(
        login.required("url", value).httpUrlText(),
        login.get("username").map(YamlValue::text).orElse("git"),
        login.required("password", value).secret());
  }

  private static @Nullable Duration time(
      YamlSection section, String key, @Nullable Duration otherwise) {
    YamlValue value = section.get(key).orElse(null);
    if (value == null) {
      return otherwise;
    }
    return value.text().equalsIgnoreCase("forever")
        ? null
        : value.duration("'forever', or a positive duration with a unit, such as 12h or 30d");
  }
}
