package dev.drover.load.peers;

import dev.drover.load.rig.Lab;
import java.util.List;
import java.util.Map;

/** Git's own server on loopback, with made-up repositories. */
public final class GitDaemon {
  private static final String DIRECTORY = "repositories";

  private final Lab lab;
  private final int port;

  private GitDaemon(Lab lab, int port) {
    this.lab = lab;
    this.port = port;
  }

  public static GitDaemon start(Lab lab) {
    int port = Lab.freePort();
    lab.run("mkdir", DIRECTORY);
    Ports.await(
        port,
        lab.start(
            Map.of(),
            List.of(
                "git",
                "daemon",
                "--export-all",
                "--listen=" + Lab.LOOPBACK,
                "--port=" + port,
                "--base-path=" + lab.path(DIRECTORY))));
    return new GitDaemon(lab, port);
  }

  /** Makes a repository with history.py, packs it as a forge would, and returns its URL. */
  public String create(String name, int files, int lines, int commits) {
    lab.shell(
        """
        git init -q --bare -b main "$1"; cd "$1"
        python3 "$2" "$3" "$4" "$5" | git fast-import --quiet
        test "$(git rev-list --count main)" = "$5"
        git repack -adbq""",
        DIRECTORY + "/" + name,
        Lab.BENCH.resolve("history.py"),
        files,
        lines,
        commits);
    return url(name);
  }

  /** Serves a repository under one more name, and returns that URL. */
  public String alias(String name, String alias) {
    lab.run("ln", "-s", name, DIRECTORY + "/" + alias);
    return url(alias);
  }

  public long bytesOf(String name) {
    return lab.bytesIn(DIRECTORY + "/" + name);
  }

  private String url(String name) {
    return "git://%s:%d/%s".formatted(Lab.LOOPBACK, port, name);
  }
}
