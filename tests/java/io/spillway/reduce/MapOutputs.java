package io.spillway.reduce;

import io.spillway.support.Feeds;
import io.spillway.support.Jobs;
import io.spillway.support.Log;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Harness;
import io.spillway.tool.harness.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;

/** The files of a job's finished maps, written by real collectors. */
final class MapOutputs implements AutoCloseable {
  final List<File> files = new ArrayList<>();

  private final Scratch scratch = new Scratch();
  private final JobConf job;

  MapOutputs(JobConf job) throws IOException {
    // Small, since under -Xcheck:jni each call of Hadoop's zlib copies the whole buffer.
    this.job = ReduceRun.withoutChmod(Jobs.withBuffer(job, 2));
  }

  /** By Spillway's collector and Hadoop's in turn. */
  void add(Jobs.Feed feed) throws Exception {
    add(files.size() % 2 == 0 ? Contender.SPILLWAY : Contender.STOCK, feed);
  }

  void add(Contender contender, Jobs.Feed feed) throws Exception {
    File folder = Files.createDirectory(scratch.file("map" + files.size()).toPath()).toFile();
    Harness harness = new Harness(job, folder, 0);
    Log silenced = new Log();
    try (silenced) {
      MapOutputCollector<Object, Object> collector = harness.open(contender);
      feed.into(collector);
      collector.flush();
      collector.close();
    }
    files.add(harness.output().data);
  }

  /** Keys made from the record's number, with that number as the value. */
  static Jobs.Feed numbered(long seed, int records, BiFunction<Random, Integer, Object> keys) {
    return collector -> {
      Random random = new Random(seed);
      for (int number = 0; number < records; number++) {
        collector.collect(keys.apply(random, number), new IntWritable(number), ReduceRun.PARTITION);
      }
    };
  }

  /** IntWritable keys with BytesWritable values, and a record in each neighbouring partition. */
  static Jobs.Feed sized(long seed, int records, int valueBytes) {
    return collector -> {
      Random random = new Random(seed);
      collector.collect(new IntWritable(0), Feeds.bytes(random, 3), ReduceRun.PARTITION - 1);
      collector.collect(new IntWritable(0), Feeds.bytes(random, 3), ReduceRun.PARTITION + 1);
      for (int number = 0; number < records; number++) {
        // The zeros give a codec something to do.
        var value = Feeds.bytes(random, valueBytes / 4);
        value.setSize(valueBytes);
        collector.collect(new IntWritable(random.nextInt()), value, ReduceRun.PARTITION);
      }
    };
  }

  @Override
  public void close() {
    scratch.close();
  }
}
