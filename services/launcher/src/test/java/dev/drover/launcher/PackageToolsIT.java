package dev.drover.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.drover.launcher.rig.GitServer;
import dev.drover.launcher.rig.Machine;
import dev.drover.launcher.rig.PrivateHost;
import dev.drover.launcher.rig.Server;
import dev.drover.model.api.NewSession;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The real tools in a sandbox of a worker that is not root, each with a secret that stays outside.
 * None is told of a proxy or a certificate, and only the worker can resolve their host's name.
 */
@Tag("tools")
class PackageToolsIT {
  private static final List<String> DIRECTORIES =
      List.of("api", "curl", "git", "maven", "node", "npm", "pip", "python", "wget");

  @AutoClose private static Machine machine;
  @AutoClose private static PrivateHost host;
  @AutoClose private static GitServer git;
  private static Server server;

  @BeforeAll
  static void serve(@TempDir Path directory) throws Exception {
    machine = new Machine(directory);
    host = new PrivateHost(machine);
    git = new GitServer(machine.work, null);
    machine
        .configure(
            """
        sandbox:
          kind: bubblewrap
          mounts: [%s]
          egress: {allow: ["%s", "%s"], caFile: "%s"}
        agents:
          shell: {protocol: oneshot, command: [sh, -e], auth: {mode: external}, env: {HOST: "%2$s"}}
        """
                .formatted(installations(), host.name(), host.address(), host.caFile))
        .set("DROVER_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + host.hostsFile)
        .set("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -Dhttps.proxyHost=company.test")
        .set("ALL_PROXY", "http://company.test")
        .set("npm_config_https_proxy", "http://company.test");
    server =
        machine.connect(
            machine.exec(
                "unshare", "--map-user=1000", "--map-group=1000", Machine.DROVER, "serve"));
    for (String name : DIRECTORIES) {
      String secret =
          "{'agent': 'shell', 'name': 'FOR_%s', 'value': '%s', 'hosts': ['%s']}"
              .formatted(name.toUpperCase(Locale.ROOT), secretOf(name), host.name());
      assertThat(server.post("/v1/secrets", secret).status()).isBetween(200, 201);
      if (name.equals("git")) {
        host.forward(name, secretOf(name), git.url);
      } else {
        host.serve(name, secretOf(name));
      }
    }
  }

  /** Where the tools are, which may be outside the system. */
  private static String installations() {
    String script = "for tool in gh mvn npm pip python3; do command -v $tool || exit; done";
    return Stream.concat(
            machine.exec("sh", "-c", script).succeeds().lines(), Stream.of(Machine.JAVA))
        .map(program -> "'" + Path.of(program).getParent().getParent() + "'")
        .distinct()
        .collect(Collectors.joining(", "));
  }

  private static String secretOf(String directory) {
    return "the-real-secret-for-" + directory;
  }

  private static void put(String path, String text) {
    host.put(path, text.getBytes(UTF_8));
  }

  /** What the script prints. The server must have got the secret, and the script never. */
  private static String run(String directory, String script) {
    String printed =
        server.answer(
            NewSession.of("shell"),
            "[ \"$(id -u)\" = 1000 ]; if env | grep -e the-real-secre[t] -e company.tes[t]; then exit 1; fi\n"
                + script);
    assertThat(host.admitted).contains(secretOf(directory));
    return printed;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      curl   | curl -fsS -H "Authorization: Bearer $FOR_CURL" https://$HOST/curl/file
      wget   | wget -qO- --user=bot --password=$FOR_WGET https://$HOST/wget/file
      api    | GH_HOST=$HOST GH_ENTERPRISE_TOKEN=$FOR_API gh api https://$HOST/api/file
      node   | node -e "fetch('https://$HOST/node/file', {headers: {authorization: 'Bearer $FOR_NODE'}}).then(r => r.text()).then(console.log)"
      python | python3 -c "from urllib.request import *; print(urlopen(Request('https://$HOST/python/file', headers={'Authorization': 'Bearer $FOR_PYTHON'})).read().decode())"
      """)
  void aClientFetchesAPrivateFile(String directory, String command) {
    put("/" + directory + "/file", "private");
    assertThat(run(directory, command)).isEqualTo("private");
  }

  @Test
  void npmInstallsAPackage() {
    Machine.write(
        machine.work.resolve("package/package.json"),
        "{\"name\": \"bot\", \"version\": \"1.0.0\"}");
    Machine.write(machine.work.resolve("package/text"), "from npm");
    machine.exec("tar", "czf", "bot.tgz", "package").succeeds();
    host.put("/npm/bot.tgz", Disk.read(machine.work.resolve("bot.tgz")));
    put(
        "/npm/bot",
        """
        {"name": "bot", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0":
          {"name": "bot", "version": "1.0.0", "dist": {"tarball": "https://%s/npm/bot.tgz"}}}}"""
            .formatted(host.name()));

    String script =
        """
        printf '%s\\n' "registry=https://$HOST/npm/" "//$HOST/npm/:_authToken=\\${FOR_NPM}" >~/.npmrc
        npm install --prefix . --no-audit --fetch-retries=0 bot >&2; cat node_modules/bot/text""";
    assertThat(run("npm", script)).isEqualTo("from npm");
  }

  @Test
  void pipInstallsAPackage() {
    Path info = machine.work.resolve("bot-1.0.dist-info");
    Machine.write(info.resolve("METADATA"), "Metadata-Version: 2.1\nName: bot\nVersion: 1.0\n");
    Machine.write(info.resolve("WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n");
    Machine.write(info.resolve("RECORD"), "");
    Machine.write(machine.work.resolve("bot.py"), "print('from pip')");
    machine
        .exec("python3", "-m", "zipfile", "-c", "bot.whl", "bot.py", "bot-1.0.dist-info")
        .succeeds();
    host.put("/pip/bot-1.0-py3-none-any.whl", Disk.read(machine.work.resolve("bot.whl")));
    put("/pip/bot/", "<!DOCTYPE html><a href='../bot-1.0-py3-none-any.whl'>bot</a>");

    String script =
        "pip install --retries=0 --target=. --index-url=https://bot:$FOR_PIP@$HOST/pip/ bot >&2; python3 -m bot";
    assertThat(run("pip", script)).isEqualTo("from pip");
  }

  @Test
  void mavenResolvesAParent() {
    String parent = "<groupId>acme</groupId><artifactId>parent</artifactId><version>1</version>";
    put(
        "/maven/acme/parent/1/parent-1.pom",
        "<project><modelVersion>4.0.0</modelVersion>"
            + parent
            + "<packaging>pom</packaging></project>");

    String script =
        """
        mkdir -p ~/.m2; cat >~/.m2/settings.xml <<END
        <settings>
          <mirrors><mirror><id>own</id><mirrorOf>*</mirrorOf><url>https://$HOST/maven</url></mirror></mirrors>
          <servers><server><id>own</id><username>bot</username><password>\\${env.FOR_MAVEN}</password></server></servers>
        </settings>
        END
        echo '<project><modelVersion>4.0.0</modelVersion><parent>%s</parent><artifactId>child</artifactId></project>' >pom.xml
        mvn --batch-mode validate >&2; ls ~/.m2/repository/acme/parent/1/*.pom"""
            .formatted(parent);
    assertThat(run("maven", script)).endsWith("parent-1.pom");
  }

  @Test
  void gitClonesAndPushes() {
    machine.exec("git", "init", "-q", "--bare", "-b", "main", "git/team").succeeds();

    run(
        "git",
        """
        git clone -q https://bot:$FOR_GIT@$HOST/git/team; cd team
        git -c user.name=a -c user.email=a@b commit -q --allow-empty -m pushed; git push -q origin HEAD:main""");
    assertThat(machine.exec("git", "-C", "git/team", "log", "--format=%s").succeeds())
        .isEqualTo("pushed\n");
  }
}
