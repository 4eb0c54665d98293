package io.spillway.tool;

import io.spillway.plan.Container;
import io.spillway.plan.Fallback;
import io.spillway.plan.JobPlan;
import io.spillway.plan.JvmFootprint;
import io.spillway.plan.MemoryPlan;
import io.spillway.plan.Options;
import io.spillway.plan.Side;
import io.spillway.plan.SortSettings;
import io.spillway.tool.harness.Command;
import io.spillway.tool.harness.Contender;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.commons.cli.CommandLine;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** Says what Spillway would do with a job, by the same plans that a task makes. */
final class Explain implements Command {
  private static final long COLLECTOR_HEAP_MB = 16;
  private static final long LEAST_HEAP_MB = 64;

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
      out.println("The job has no reducers, so it uses no collector.");
      return true;
    }
    Options options = new Options(job);
    SortSettings sort = new SortSettings(job);
    Fallback fallback = Fallback.decide(options, sort, Side.MAP, 0);
    Container container = new Container(job, Side.MAP);
    if (fallback != null) {
      long sortMb = Fallback.sortMb(sort, container.heapMb);
      out.printf(
          "Collector   Hadoop's, with a %d MB buffer on the heap: %s%n",
          sortMb, (fallback.isRequested ? "" : "on this machine ") + fallback.reason);
      return false;
    }
    out.println("Collector   Spillway");
    printPath(job, options, sort, out);
    printMemory(container, options, sort, out);
    return true;
  }

  private static void printPath(JobConf job, Options options, SortSettings sort, PrintStream out)
      throws IOException {
    JobPlan<?, ?> plan;
    try {
      plan = new JobPlan<>(job, options, sort, Side.MAP);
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
    out.println(
        "Encryption  " + (plan.cipherSuite.isEmpty() ? "none" : "native " + plan.cipherSuite));
  }

  private static void printMemory(
      Container container, Options options, SortSettings sort, PrintStream out) {
    MemoryPlan memory =
        new MemoryPlan(sort.sortMb, options.reserveMb, container, JvmFootprint.TYPICAL);
    String row = "%-26s %8s %9s%n";
    out.println();
    out.printf(row, "Memory on YARN, in MB", "Hadoop", "Spillway");
    out.printf(row, "container", container.memoryMb, container.memoryMb);
    out.printf(row, "heap", memory.heapMb, memory.heapMb);
    out.printf(row, "  of it, the sort buffer", sort.sortMb, 0);
    out.printf(row, "JVM overhead (typical)", memory.overheadMb, memory.overheadMb);
    out.printf(row, "sort buffer off the heap", 0, memory.bufferMb);
    if (memory.bufferMb < sort.sortMb) {
      out.printf("The buffer is cut from %d MB to fit the container.%n", sort.sortMb);
    }

    String enable =
        "  -D"
            + MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR
            + "="
            + Contender.SPILLWAY.className
            + " ";
    out.printf(
        "%nFor the full buffer beside the same heap:%n%s%n",
        enable + memory.adviceFor(memory.heapMb));
    long mapperMb = memory.heapMb - sort.sortMb;
    long smallerMb =
        Math.max(
            LEAST_HEAP_MB,
            Math.max(mapperMb + COLLECTOR_HEAP_MB, Fallback.heapMbFor(mapperMb, sort)));
    if (mapperMb > 0 && smallerMb < memory.heapMb) {
      out.println(
          "If the heap was sized for Hadoop's collector, this one leaves the mapper as much:");
      out.println(enable + memory.adviceFor(smallerMb));
    } else if (sort.countsSpills) {
      out.println(
          "Keep the heap: with a combiner or a spill limit, a fallback needs the full buffer.");
    }
  }
}
