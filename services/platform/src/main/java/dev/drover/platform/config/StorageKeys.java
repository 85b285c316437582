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
    YamlSection section = root.section("workspaces");
    Map<String, WorkspaceSettings.Credential> credentials = new TreeMap<>();
    section
        .entries("credentials")
        .forEach((name, value) -> credentials.put(name, credential(value)));
    return new WorkspaceSettings(
        section.list("roots", YamlValue::path),
        credentials,
        section.value("timeout").duration(),
        section.value("checkpointLimit").bytes());
  }

  static @Nullable S3Settings s3(YamlSection blobs) {
    YamlValue value = blobs.get("s3").orElse(null);
    if (value == null) {
      return null;
    }
    if (blobs.get("directory").isPresent()) {
      throw value.mustBe("left out if there is a 'directory'");
    }
    YamlSection s3 = value.section();
    if (s3.get("accessKey").isPresent() != s3.get("secretKey").isPresent()) {
      throw value.mustBe("given both an 'accessKey' and a 'secretKey', or neither");
    }
    return new S3Settings(
        s3.get("endpoint").map(YamlValue::httpUrl).orElse(null),
        s3.required("bucket").matching(NAME, A_NAME),
        s3.get("region").map(region -> region.matching(NAME, A_NAME)).orElse(null),
        s3.get("accessKey").map(YamlValue::secret).orElse(null),
        s3.get("secretKey").map(YamlValue::secret).orElse(null));
  }

  static Retention retention(YamlSection root) {
    YamlSection section = root.section("retention");
    return new Retention(
        time(section.value("events")),
        time(section.value("sessions")),
        time(section.value("workspaces")),
        section.value("interval").duration(),
        section.get("kafkaSize").map(YamlValue::manyBytesWithUnit).orElse(null),
        section.get("eventsSize").map(YamlValue::manyBytesWithUnit).orElse(null),
        time(section.value("audit")));
  }

  private static WorkspaceSettings.Credential credential(YamlValue value) {
    YamlSection login = value.section();
    return new WorkspaceSettings.Credential(
        login.required("url").httpUrlText(),
        login.value("username").text(),
        login.required("password").secret());
  }

  private static @Nullable Duration time(YamlValue value) {
    return value.text().equalsIgnoreCase("forever")
        ? null
        : value.duration("'forever', or a positive duration with a unit, such as 12h or 30d");
  }
}
