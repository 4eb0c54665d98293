package io.spillway.tool;

import io.spillway.bridge.LibraryLoader;
import io.spillway.bridge.Version;
import io.spillway.plan.Options;
import io.spillway.tool.bench.Workload;
import io.spillway.tool.bench.Workloads;
import io.spillway.tool.harness.Command;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Digest;
import io.spillway.tool.harness.Harness;
import io.spillway.tool.harness.Scratch;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.commons.cli.CommandLine;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.VersionInfo;

/** Tests Spillway against Hadoop's collector, with the site's codec and encryption. */
final class Check implements Command {
  private static final String[] WORKLOADS = {
    "index", "wordcount", "object-key", "raw-pair-general"
  };
  private static final int RECORDS = 150_000;

  @Override
  public String operands() {
    return "";
  }

  @Override
  public String description() {
    return "Checks that the library loads here, and that its output agrees with Hadoop's.";
  }

  @Override
  public org.apache.commons.cli.Options options() {
    return new org.apache.commons.cli.Options()
        .addOption(null, "cluster", false, "also run a job under both collectors")
        .addOption(
            null, "maps", true, "the map tasks of that job (8); use enough to reach every host");
  }

  @Override
  public boolean run(CommandLine line, JobConf site, PrintStream out) throws Exception {
    if (line.getArgs().length > 0) {
      throw new UsageException("check does not take " + line.getArgs()[0]);
    }
    int maps = (int) Math.ceil(Command.positiveOption(line, "maps", 8));
    out.printf(
        "Spillway %s on Hadoop %s, Java %s, %s%n",
        Version.NUMBER,
        VersionInfo.getVersion(),
        System.getProperty("java.version"),
        LibraryLoader.platform());
    boolean isWell = checkThisMachine(site, out);
    return line.hasOption("cluster") ? ClusterCheck.run(site, maps, out) && isWell : isWell;
  }

  private static boolean checkThisMachine(JobConf site, PrintStream out) throws Exception {
    try {
      LibraryLoader.load(new Options(site).libraryPath);
    } catch (UnsatisfiedLinkError error) {
      out.println("FAILED  " + error.getMessage());
      return false;
    }
    out.println("ok      the library loads");
    boolean isWell = true;
    for (String name : WORKLOADS) {
      boolean agrees =
          digest(name, Contender.STOCK, site) == digest(name, Contender.SPILLWAY, site);
      out.println(
          agrees
              ? "ok      " + name + " agrees with Hadoop's collector"
              : "FAILED  " + name + " differs from Hadoop's collector");
      isWell &= agrees;
    }
    return isWell;
  }

  private static long digest(String name, Contender contender, JobConf site) throws Exception {
    Workload workload = Workloads.named(name);
    JobConf job = workload.configure(site);
    job.setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setNumReduceTasks(4);
    job.setBoolean(Options.ENABLED, true);
    try (Scratch scratch = new Scratch()) {
      Harness harness = new Harness(job, scratch.folder, 0);
      workload.prepare(harness, RECORDS).runOn(contender);
      return Digest.of(harness);
    } catch (IOException failure) {
      throw new IOException(name + " fails on the collector of " + contender.label, failure);
    }
  }
}
