package io.spillway.tool;

import io.spillway.plan.Container;
import io.spillway.plan.Fallback;
import io.spillway.plan.JvmFootprint;
import io.spillway.plan.MemoryPlan;
import io.spillway.plan.Options;
import io.spillway.plan.Side;
import io.spillway.plan.SortSettings;
import io.spillway.tool.harness.Contender;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** How a job's containers would be shared out, and the settings that give it the full buffer. */
final class MemoryAdvice {
  private static final long COLLECTOR_HEAP_MB = 16;
  private static final long LEAST_HEAP_MB = 64;
  private static final String ROW = "%-30s %8s %9s%n";

  private final JobConf job;
  private final Options options;
  private final SortSettings sort;

  /** Those that run on Spillway. */
  private final List<Side> sides;

  MemoryAdvice(JobConf job, Options options, SortSettings sort, List<Side> sides) {
    this.job = job;
    this.options = options;
    this.sort = sort;
    this.sides = sides;
  }

  void print(PrintStream out) throws IOException {
    for (Side side : sides) {
      printTable(side, out);
    }
    long heapMb = plan(Side.MAP).heapMb;
    out.printf("%nFor the full buffer beside the same heap:%n");
    printSettings(heapMb, out);
    if (!sides.contains(Side.MAP)) {
      return;
    }
    long mapperMb = heapMb - sort.sortMb;
    long smallerMb =
        Math.max(
            LEAST_HEAP_MB,
            Math.max(mapperMb + COLLECTOR_HEAP_MB, Fallback.heapMbFor(mapperMb, sort)));
    if (mapperMb > 0 && smallerMb < heapMb) {
      out.println(
          "If the heap was sized for Hadoop's collector, this one leaves the mapper as much:");
      printSettings(smallerMb, out);
    } else if (sort.countsSpills) {
      out.println(
          "Keep the heap: with a combiner or a spill limit, a fallback needs the full buffer.");
    }
  }

  private MemoryPlan plan(Side side) throws IOException {
    return new MemoryPlan(
        sort.sortMb, options.reserveMb, new Container(job, side), JvmFootprint.TYPICAL);
  }

  private void printTable(Side side, PrintStream out) throws IOException {
    boolean isMap = side == Side.MAP;
    String buffer = isMap ? "sort buffer" : "shuffle buffer";
    long containerMb = new Container(job, side).memoryMb;
    MemoryPlan memory = plan(side);
    out.println();
    out.printf(
        ROW, (isMap ? "A map task" : "A reduce task") + " on YARN, in MB", "Hadoop", "Spillway");
    out.printf(ROW, "container", containerMb, containerMb);
    out.printf(ROW, "heap", memory.heapMb, memory.heapMb);
    out.printf(
        ROW, "  of it, the " + buffer, isMap ? sort.sortMb : hadoopsShuffleMb(memory.heapMb), 0);
    out.printf(ROW, "JVM overhead (typical)", memory.overheadMb, memory.overheadMb);
    out.printf(ROW, buffer + " off the heap", 0, memory.bufferMb);
    if (memory.bufferMb < sort.sortMb) {
      out.printf("The buffer is cut from %d MB to fit the container.%n", sort.sortMb);
    }
  }

  /** The most that Hadoop's shuffle holds. */
  private long hadoopsShuffleMb(long heapMb) {
    long totalMb = job.getLong(MRJobConfig.REDUCE_MEMORY_TOTAL_BYTES, heapMb << 20) >> 20;
    return Math.round(
        totalMb * (double) job.getFloat(MRJobConfig.SHUFFLE_INPUT_BUFFER_PERCENT, 0.7f));
  }

  /** The reducer keeps its heap: it may be using what Hadoop's shuffle gives back. */
  private void printSettings(long mapHeapMb, PrintStream out) throws IOException {
    List<String> lines = new ArrayList<>();
    MemoryPlan map = plan(Side.MAP);
    MemoryPlan reduce = plan(Side.REDUCE);
    String forReducers = reduce.adviceFor(reduce.heapMb);
    if (sides.contains(Side.MAP)) {
      lines.add(
          "-D" + MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR + "=" + Contender.SPILLWAY.className);
      lines.add(map.adviceFor(mapHeapMb));
    }
    if (sides.contains(Side.REDUCE)) {
      lines.add(
          "-D" + MRConfig.SHUFFLE_CONSUMER_PLUGIN + "=" + Contender.SPILLWAY.shuffleClassName);
      // All the tasks of an uber job share one container, which must be set only once.
      if (!sides.contains(Side.MAP) || !forReducers.equals(map.adviceFor(map.heapMb))) {
        lines.add(forReducers);
      }
    }
    out.println("  " + String.join(" \\" + System.lineSeparator() + "  ", lines));
  }
}
