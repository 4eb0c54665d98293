package io.spillway.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.SpillwayShuffle;
import io.spillway.support.Jobs;
import io.spillway.support.Log;
import io.spillway.support.MapRun;
import io.spillway.support.Outcome.Row;
import io.spillway.task.SpillwayCounter;
import io.spillway.tool.harness.ReduceHarness;
import io.spillway.tool.harness.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapreduce.task.reduce.Shuffle;

/** One reduce task in a folder of its own, and what it logged and left. */
class ReduceRun implements AutoCloseable {
  static final String OURS = SpillwayShuffle.class.getName();
  static final String HADOOPS = Shuffle.class.getName();

  /** Not the first, so that its segment starts within the file. */
  static final int PARTITION = 1;

  final Scratch scratch = new Scratch();
  final Log log = new Log();
  final ReduceHarness harness;

  ReduceRun(JobConf job, List<File> mapOutputs, int attempt) throws IOException {
    harness = new ReduceHarness(withoutChmod(job), scratch.folder, mapOutputs, PARTITION, attempt);
  }

  /** Without libhadoop, Hadoop forks a chmod for each file, which is most of a small job's time. */
  static JobConf withoutChmod(JobConf job) {
    return Jobs.with(
        job,
        "fs.file.impl",
        "io.spillway.support.PacedStock$NoChmod",
        "fs.file.impl.disable.cache",
        true);
  }

  /** Does what a task does whose reducer reads everything. */
  final List<Row> complete(String shuffleClass) throws Exception {
    ShuffleConsumerPlugin<Object, Object> shuffle = harness.open(shuffleClass);
    List<Row> rows = Rows.drain(shuffle.run());
    shuffle.close();
    return rows;
  }

  final long counter(SpillwayCounter name) {
    return harness.reporter.getCounter(SpillwayCounter.GROUP, name.name()).getValue();
  }

  final String summary() {
    List<String> found =
        log.lines.stream().filter(line -> line.contains("peak native memory")).toList();
    assertThat(found).as("summaries").hasSize(1);
    return found.get(0);
  }

  /** The number after these words in the summary. */
  final long figure(String name) {
    Matcher match = Pattern.compile(name + " (\\d+)").matcher(summary());
    assertThat(match.find()).as("%s in %s", name, summary()).isTrue();
    return Long.parseLong(match.group(1));
  }

  final List<File> files() {
    return List.copyOf(FileUtils.listFiles(scratch.folder, null, true));
  }

  final void assertNothingIsLeft() throws IOException {
    assertThat(files()).isEmpty();
    assertThat(MapRun.threads()).isEmpty();
    List<String> open = new ArrayList<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        open.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      } catch (NoSuchFileException closedSince) {
        // The listing's own descriptor is one of these.
      }
    }
    assertThat(open).noneMatch(path -> path.startsWith(scratch.folder.getPath()));
  }

  @Override
  public void close() {
    log.close();
    scratch.close();
  }
}
