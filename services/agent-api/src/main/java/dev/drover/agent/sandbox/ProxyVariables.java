package dev.drover.agent.sandbox;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The variables that make programs use a sandbox's proxy, and trust its certificates. */
final class ProxyVariables {
  private static final List<String> PROXIES =
      List.of(
          "HTTP_PROXY",
          "HTTPS_PROXY",
          "http_proxy",
          "https_proxy",
          "YARN_HTTP_PROXY",
          "YARN_HTTPS_PROXY");

  /** OpenSSL, Go and most programs in Rust read the first. Bun reads Node's. */
  private static final List<String> BUNDLES =
      List.of(
          "SSL_CERT_FILE",
          "AWS_CA_BUNDLE",
          "CARGO_HTTP_CAINFO",
          "CURL_CA_BUNDLE",
          "DENO_CERT",
          "GIT_SSL_CAINFO",
          "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
          "NIX_SSL_CERT_FILE",
          "NODE_EXTRA_CA_CERTS",
          "PIP_CERT",
          "REQUESTS_CA_BUNDLE",
          "npm_config_cafile");

  /** What start scripts pass to Java. JAVA_TOOL_OPTIONS would make every JVM print a notice. */
  private static final List<String> JAVA_OPTIONS =
      List.of("MAVEN_OPTS", "GRADLE_OPTS", "JAVA_OPTS");

  private static final Pattern OTHER_ROUTE =
      Pattern.compile(
          "(.*_)?(https?|ftp|all|no|socks5?|grpc|rsync|wss?)_?proxy(_.*)?"
              + "|((p?npm|bun)_config_|yarn_|pip_)(proxy|ca|ca_?file|https_ca_file_path)"
              + "|proxy(_user(name)?|_pass(word)?)?|git_proxy_.*|ssl_cert_dir|git_ssl_capath|"
              + String.join("|", BUNDLES),
          Pattern.CASE_INSENSITIVE);

  private static final Pattern HOLDS_JAVA_OPTIONS =
      Pattern.compile(".*_OPTS|.*JAVA_(TOOL_)?OPTIONS|MAVEN_(ARGS|CONFIG)");

  private static final String JAVA_ROUTE =
      "-D(?:(?:https?|ftp)\\.(?:proxy|nonProxy)|socksProxy|java\\.net\\.socks\\.|javax\\.net\\.ssl\\.trustStore)";

  /** The whole option may be in quotes, or its value. */
  private static final Pattern OTHER_JAVA_ROUTE =
      Pattern.compile(
          "(?<!\\S)(?:\"%1$s[^\"]*+\"|'%1$s[^']*+'|%1$s(?:\"[^\"]*+\"|'[^']*+'|\\S)*+)\\s*"
              .replace("%1$s", JAVA_ROUTE));

  private ProxyVariables() {}

  /** Less those that name another proxy, which is out of reach and may come with a password. */
  static Map<String, String> withoutOtherProxies(Map<String, String> variables) {
    Map<String, String> kept = new HashMap<>(variables);
    kept.keySet().removeIf(name -> OTHER_ROUTE.matcher(name).matches());
    kept.replaceAll(
        (name, value) ->
            HOLDS_JAVA_OPTIONS.matcher(name).matches()
                ? OTHER_JAVA_ROUTE.matcher(value).replaceAll("")
                : value);
    return kept;
  }

  static Map<String, String> through(Relay relay, Map<String, String> variables) {
    Map<String, String> inside = withoutOtherProxies(variables);
    PROXIES.forEach(name -> inside.put(name, "http://" + Relay.ADDRESS + ":" + relay.port()));
    String direct = relay.route().proxiesLoopback() ? "localhost" : "localhost,127.0.0.1,::1";
    inside.put("NO_PROXY", direct);
    inside.put("no_proxy", direct);
    inside.put("NODE_USE_ENV_PROXY", "1");
    BUNDLES.forEach(name -> inside.put(name, Relay.TRUST.resolve(ProxyRoute.PEM_FILE).toString()));
    String java = javaOptions(relay, variables.getOrDefault("HOME", ""));
    JAVA_OPTIONS.forEach(name -> inside.merge(name, java, (own, ours) -> ours + " " + own));
    return inside;
  }

  private static String javaOptions(Relay relay, String home) {
    List<String> properties =
        new ArrayList<>(
            List.of(
                "http.proxyHost=" + Relay.ADDRESS,
                "http.proxyPort=" + relay.port(),
                "https.proxyHost=" + Relay.ADDRESS,
                "https.proxyPort=" + relay.port(),
                "javax.net.ssl.trustStore=" + Relay.TRUST.resolve(ProxyRoute.PKCS12_FILE),
                "javax.net.ssl.trustStoreType=PKCS12",
                "javax.net.ssl.trustStorePassword=" + ProxyRoute.KEY_STORE_PASSWORD,
                // Maven 3.8 heeds the above by itself. These are for 3.9 and for 4.
                "aether.connector.http.useSystemProperties=true",
                "aether.transport.apache.useSystemProperties=true"));
    // Java takes its home from /etc/passwd, and that one is hidden. Maven's script cannot quote.
    if (home.matches("[\\p{L}\\p{N}_/.@+-]+")) {
      properties.add("user.home=" + home);
    }
    return "-D" + String.join(" -D", properties);
  }
}
