package io.spillway.tool;

import io.spillway.plan.Container;
import io.spillway.plan.Fallback;
import io.spillway.plan.JobPlan;
import io.spillway.plan.Options;
import io.spillway.plan.Side;
import io.spillway.plan.SortSettings;
import io.spillway.tool.harness.Command;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.cli.CommandLine;
import org.apache.hadoop.mapred.JobConf;

/** Says what Spillway would do with a job, by the same plans that a task makes. */
final class Explain implements Command {
  @Override
  public String operands() {
    return "[JOB.XML]";
  }

  @Override
  public String description() {
    return "Shows the path and the memory that a job would have, and the settings to use.";
  }

  @Override
  public boolean run(CommandLine line, JobConf job, PrintStream out) throws IOException {
    for (String file : line.getArgs()) {
      ConfigurationFile.addTo(job, file);
    }
    if (job.getNumReduceTasks() == 0) {
      out.println("The job has no reducers, so it uses no collector and no shuffle.");
      return true;
    }
    Options options = new Options(job);
    SortSettings sort = new SortSettings(job);
    Fallback collector = Fallback.decide(options, sort, Side.MAP, 0);
    Fallback shuffle = Fallback.decide(options, sort, Side.REDUCE, 0);
    long sortMb = Fallback.sortMb(sort, new Container(job, Side.MAP).heapMb);
    out.println("Collector   " + describe(collector, "a " + sortMb + " MB buffer"));
    out.println("Shuffle     " + describe(shuffle, "its buffer"));
    List<Side> sides = new ArrayList<>();
    if (collector == null) {
      sides.add(Side.MAP);
    }
    if (shuffle == null) {
      sides.add(Side.REDUCE);
    }
    if (!sides.isEmpty()) {
      printPath(job, options, sort, sides, out);
      new MemoryAdvice(job, options, sort, sides).print(out);
    }
    return collector == null && shuffle == null;
  }

  private static String describe(Fallback fallback, String buffer) {
    return fallback == null
        ? "Spillway"
        : "Hadoop's, with "
            + buffer
            + " on the heap: "
            + (fallback.isRequested ? "" : "on this machine ")
            + fallback.reason;
  }

  private static void printPath(
      JobConf job, Options options, SortSettings sort, List<Side> sides, PrintStream out)
      throws IOException {
    JobPlan<?, ?> plan;
    String reducersCodec;
    try {
      plan = new JobPlan<>(job, options, sort, sides.get(0));
      reducersCodec = new JobPlan<>(job, options, sort, Side.REDUCE).codec.toString();
    } catch (RuntimeException | NoClassDefFoundError failure) {
      if (!failure.toString().contains("ClassNotFoundException")
          && failure instanceof RuntimeException) {
        throw failure;
      }
      out.println("Path        unknown without the job's classes; add its jars with -libjars");
      out.println("            (" + failure.getMessage() + ")");
      return;
    }
    String comparator = plan.comparator.getClass().getName();
    String order =
        plan.learnsOrder
            ? "learned from " + comparator + " if possible, else sorted by it"
            : "sorted by " + comparator;
    out.println("Key         " + plan.key.type.getName());
    out.println("Order       " + (plan.hasNativeOrder() ? "native" : order));
    out.println("Codec       " + plan.codec);
    if (!reducersCodec.equals(plan.codec.toString())) {
      out.println("            in reducers, " + reducersCodec);
    }
    out.println(
        "Encryption  " + (plan.cipherSuite.isEmpty() ? "none" : "native " + plan.cipherSuite));
  }
}
