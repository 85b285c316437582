package dev.drover.load.works;

import static dev.drover.load.report.Samples.format;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.drover.load.peers.ModelServer;
import dev.drover.load.report.Report;
import dev.drover.load.report.Samples;
import dev.drover.load.rig.Drover;
import dev.drover.load.rig.Gateway;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;
import dev.drover.model.event.Workspace;
import dev.drover.platform.disk.Disk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * What the egress proxy costs: the same curl commands run in a confined session and outside any.
 */
public final class Egress implements Work {
  private static final String RESULT = "result";

  /** Runs a script that prints a number on each line. */
  private interface Shell {
    List<Double> run(String script);
  }

  private record Pair(double confined, double direct) {}

  @Override
  public void run(Lab lab, Scale scale, Report report) {
    // Unlike 127.0.0.1, these addresses get no relay of their own in a sandbox.
    List<ModelServer> servers = ModelServer.start(lab, "127.0.0.2", "127.0.0.3");
    ModelServer model = servers.get(0);
    ModelServer registry = servers.get(1);
    String certificate = lab.path(ModelServer.CERTIFICATE).toString();
    Map<String, Object> sandbox =
        Map.of(
            "kind",
            "bubblewrap",
            "egress",
            Map.of("allow", List.of(model.address(), registry.address()), "caFile", certificate));
    Map<String, String> variables =
        Map.of("LLM_API_KEY", ModelServer.KEY, "LLM_BASE_URL", "https://" + model.address());
    Gateway gateway = new Drover(lab, Map.of("sandbox", sandbox), variables).serve("data");
    try (ShellSession session = ShellSession.open(gateway, Workspace.SCRATCH)) {
      Shell confined =
          script -> numbersIn(Path.of(session.run(script + " >" + RESULT).directory(), RESULT));
      Shell direct =
          script -> {
            lab.shell(
                "export LLM_API_KEY=$1 CURL_CA_BUNDLE=$2\n" + script + " >" + RESULT,
                ModelServer.KEY,
                certificate);
            return numbersIn(lab.path(RESULT));
          };

      String calls =
          "curl -fsS --fail-early -H \"x-api-key: $LLM_API_KEY\" -d '{}' -o /dev/null -w '%%{time_starttransfer}\\n' '%s?n=[1-%d]'"
              .formatted(model.streamUrl(), scale.of(2000));
      List<Pair> firstByte = compare(scale, confined, direct, calls, 1e3);
      Samples added = Samples.of(firstByte, pair -> pair.confined() - pair.direct());
      report.row(
          "Added to a streamed reply's first byte, on a warm connection",
          added.in(" ms"),
          "direct " + Samples.of(firstByte, Pair::direct).in(" ms"),
          "under 2 ms",
          added.median() < 2);

      int mebibytes = scale.of(1024);
      String download = "curl -fsS -o /dev/null -w '%%{speed_download}\\n' '%s'";
      reportDownload(
          report,
          "A download of %s GiB from a listed host".formatted(format(mebibytes / 1024.0)),
          compare(
              scale, confined, direct, download.formatted(registry.downloadUrl(mebibytes)), 1e-6));
      reportDownload(
          report,
          "The same from a host with a secret, whose TLS is opened",
          compare(scale, confined, direct, download.formatted(model.downloadUrl(mebibytes)), 1e-6));
    }
  }

  /**
   * The median of each run, times {@code unit}. The two take turns, and the first runs are not
   * counted.
   */
  private static List<Pair> compare(
      Scale scale, Shell confined, Shell direct, String script, double unit) {
    List<Pair> runs = new ArrayList<>();
    for (int run = 0; run < 2 * scale.runs(); run++) {
      runs.add(
          new Pair(
              unit * new Samples(confined.run(script)).median(),
              unit * new Samples(direct.run(script)).median()));
    }
    return runs.subList(scale.runs(), runs.size());
  }

  private static void reportDownload(Report report, String work, List<Pair> runs) {
    double share = Samples.of(runs, pair -> pair.confined() / pair.direct()).median();
    report.row(
        work,
        "%s: **%s%%** of direct"
            .formatted(Samples.of(runs, Pair::confined).in(" MB/s"), format(100 * share)),
        "direct " + Samples.of(runs, Pair::direct).in(" MB/s"),
        "50%",
        share >= 0.5);
  }

  private static List<Double> numbersIn(Path file) {
    return new String(Disk.read(file), UTF_8).lines().map(Double::valueOf).toList();
  }
}
