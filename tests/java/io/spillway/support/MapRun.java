package io.spillway.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.task.SpillwayCounter;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Harness;
import io.spillway.tool.harness.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;

/** One collector in a folder of its own, for tests that drive it step by step. */
public final class MapRun implements AutoCloseable {
  public final Scratch scratch = new Scratch();
  public final Log log = new Log();
  public final Harness harness;
  public final MapOutputCollector<Object, Object> collector;

  public MapRun(JobConf job) throws IOException, ClassNotFoundException {
    this(job, Contender.SPILLWAY, 0);
    assertThat(log.lines).noneMatch(line -> line.contains("Hadoop's collector"));
  }

  public MapRun(JobConf job, Contender contender, int attempt)
      throws IOException, ClassNotFoundException {
    harness = new Harness(job, scratch.folder, attempt);
    try {
      collector = harness.open(contender);
    } catch (IOException | RuntimeException failure) {
      log.close();
      scratch.close();
      throw failure;
    }
  }

  public void complete(Jobs.Feed feed)
      throws IOException, InterruptedException, ClassNotFoundException {
    feed.into(collector);
    collector.flush();
    collector.close();
  }

  public long counter(SpillwayCounter name) {
    return harness.reporter.getCounter(SpillwayCounter.GROUP, name.name()).getValue();
  }

  public List<File> files() {
    return List.copyOf(FileUtils.listFiles(scratch.folder, null, true));
  }

  /** Closes the collector, which must leave no file, descriptor or thread. */
  public void assertNothingIsLeft() throws IOException, InterruptedException {
    collector.close();
    assertThat(files()).isEmpty();
    assertThat(threads()).isEmpty();
    assertNothingIsOpenIn(scratch.folder);
  }

  public static void assertNothingIsOpenIn(File folder) throws IOException {
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        Path target = Files.readSymbolicLink(descriptor.toPath());
        assertThat(target.startsWith(folder.toPath())).as("%s is open", target).isFalse();
      } catch (NoSuchFileException closedMeanwhile) {
        // It was the listing's own, or another thread's.
      }
    }
  }

  public static List<Thread> threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("Spillway"))
        .toList();
  }

  @Override
  public void close() throws IOException {
    try (scratch;
        log) {
      collector.close();
    } catch (InterruptedException interrupted) {
      throw new IOException(interrupted);
    }
  }
}
