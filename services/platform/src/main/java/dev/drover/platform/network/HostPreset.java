package dev.drover.platform.network;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The hosts from which one kind of package is fetched. */
public enum HostPreset {
  NPM("registry.npmjs.org", "registry.yarnpkg.com"),
  PYPI("pypi.org", "files.pythonhosted.org"),
  MAVEN("repo.maven.apache.org", "repo1.maven.org"),
  GRADLE("services.gradle.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"),
  CARGO("index.crates.io", "static.crates.io"),
  GO("proxy.golang.org", "sum.golang.org"),
  RUBYGEMS("rubygems.org", "index.rubygems.org"),
  NUGET("api.nuget.org");

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  private final List<HostPattern> hosts;

  HostPreset(String... hosts) {
    this.hosts = Stream.of(hosts).map(HostPattern::of).toList();
  }

  public List<HostPattern> hosts() {
    return hosts;
  }

  /** Its name in drover.yaml. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
