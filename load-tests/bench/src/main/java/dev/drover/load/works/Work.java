package dev.drover.load.works;

import dev.drover.load.report.Report;
import dev.drover.load.rig.Lab;
import dev.drover.load.rig.Scale;

/** Measures one thing, and adds its rows and plots. It throws if a message is lost or wrong. */
public interface Work {
  void run(Lab lab, Scale scale, Report report) throws Exception;
}
