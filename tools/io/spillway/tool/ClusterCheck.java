package io.spillway.tool;

import io.spillway.plan.Fallback;
import io.spillway.plan.Options;
import io.spillway.plan.Side;
import io.spillway.plan.SortSettings;
import io.spillway.task.SpillwayCounter;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Dice;
import io.spillway.tool.harness.Words;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.NLineInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.net.NetUtils;

/**
 * Submits a small word count under Hadoop and under Spillway, and compares what the reducers wrote.
 */
final class ClusterCheck {
  private static final int WORDS_PER_MAP = 100_000;
  private static final int REDUCERS = 2;

  /** A map task that is not on Spillway counts this as a word, with its host. */
  private static final String NOT_NATIVE = "!";

  private ClusterCheck() {}

  /** Makes words from the seed on its one line of input. */
  public static final class WordMaker extends Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    protected void map(LongWritable offset, Text seed, Context context)
        throws IOException, InterruptedException {
      Words words = new Words();
      Dice dice = new Dice(Long.parseLong(seed.toString()));
      Text word = new Text();
      IntWritable one = new IntWritable(1);
      for (int i = 0; i < WORDS_PER_MAP; i++) {
        words.set(word, words.drawRank(dice));
        context.write(word, one);
      }
      Configuration job = context.getConfiguration();
      int attempt = context.getTaskAttemptID().getId();
      if (job.get(MRJobConfig.MAP_OUTPUT_COLLECTOR_CLASS_ATTR).equals(Contender.SPILLWAY.className)
          && Fallback.decide(new Options(job), new SortSettings(job), Side.MAP, attempt) != null) {
        context.write(new Text(NOT_NATIVE + NetUtils.getHostname().replaceFirst("/.*", "")), one);
      }
    }
  }

  static boolean run(JobConf site, int maps, PrintStream out) throws Exception {
    FileSystem files = FileSystem.get(site);
    Path folder = files.makeQualified(new Path("spillway-check-" + UUID.randomUUID()));
    try {
      try (OutputStream seeds = files.create(new Path(folder, "seeds"))) {
        for (int map = 0; map < maps; map++) {
          seeds.write((map + "\n").getBytes(StandardCharsets.US_ASCII));
        }
      }
      List<String> expected = results(runJob(site, Contender.STOCK, folder));
      Job ours = runJob(site, Contender.SPILLWAY, folder);
      List<String> actual = results(ours);
      boolean isWell = true;
      for (String line : actual) {
        if (line.startsWith(NOT_NATIVE)) {
          String[] hostAndTasks = line.substring(NOT_NATIVE.length()).split("\t", -1);
          out.println(
              "FAILED  "
                  + hostAndTasks[1]
                  + " tasks fell back on "
                  + hostAndTasks[0]
                  + "; their logs say why");
          isWell = false;
        }
      }
      long fellBack = REDUCERS - counter(ours, SpillwayCounter.NATIVE_REDUCES);
      if (fellBack > 0) {
        out.println(
            "FAILED  " + fellBack + " of " + REDUCERS + " reducers fell back; their logs say why");
        isWell = false;
      }
      actual.removeIf(line -> line.startsWith(NOT_NATIVE));
      boolean agrees = !expected.isEmpty() && actual.equals(expected);
      out.println(
          (agrees ? "ok      the results agree" : "FAILED  the results differ")
              + " for a job of "
              + maps
              + " map tasks");
      return isWell && agrees;
    } finally {
      files.delete(folder, true);
    }
  }

  private static Job runJob(JobConf site, Contender contender, Path folder) throws Exception {
    Job job =
        Job.getInstance(
            site, "Spillway check, with the collector and shuffle of " + contender.label);
    contender.settings().forEach(job.getConfiguration()::set);
    job.getConfiguration().setInt(MRJobConfig.IO_SORT_MB, 1);
    job.setJarByClass(ClusterCheck.class);
    job.setInputFormatClass(NLineInputFormat.class);
    job.setMapperClass(WordMaker.class);
    WordCount.sumCounts(job);
    job.setNumReduceTasks(REDUCERS);
    Path output = new Path(folder, contender.name());
    NLineInputFormat.addInputPath(job, new Path(folder, "seeds"));
    FileOutputFormat.setOutputPath(job, output);
    FileOutputFormat.setCompressOutput(job, false);
    if (!job.waitForCompletion(false)) {
      throw new IOException(
          job.getJobID()
              + " failed, with the collector and shuffle of "
              + contender.label
              + ": "
              + job.getStatus().getFailureInfo());
    }
    return job;
  }

  private static long counter(Job job, SpillwayCounter counter) throws IOException {
    return job.getCounters().findCounter(SpillwayCounter.GROUP, counter.name()).getValue();
  }

  private static List<String> results(Job job) throws IOException {
    Path output = FileOutputFormat.getOutputPath(job);
    List<String> lines = new ArrayList<>();
    FileSystem files = output.getFileSystem(job.getConfiguration());
    for (FileStatus part : files.globStatus(new Path(output, "part-*"))) {
      try (BufferedReader reader =
          new BufferedReader(
              new InputStreamReader(files.open(part.getPath()), StandardCharsets.UTF_8))) {
        reader.lines().forEach(lines::add);
      }
    }
    // A class that fails to load only as the collector starts shows in no mapper.
    long unloadable = counter(job, SpillwayCounter.FALLBACK_UNLOADABLE);
    if (unloadable > 0 && lines.stream().noneMatch(line -> line.startsWith(NOT_NATIVE))) {
      lines.add(NOT_NATIVE + "unknown hosts\t" + unloadable);
    }
    return lines;
  }
}
