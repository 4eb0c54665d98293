package io.spillway.support;

import java.util.Random;
import java.util.function.BiFunction;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;

/** Seeded records. */
public final class Feeds {
  private Feeds() {}

  /** Each key, made from the record's number, goes with a small count to a random partition. */
  public static Jobs.Feed counts(int records, BiFunction<Random, Integer, Object> keys) {
    return collector -> {
      Random random = new Random(1);
      for (int number = 0; number < records; number++) {
        collector.collect(
            keys.apply(random, number),
            new IntWritable(1 + random.nextInt(9)),
            random.nextInt(Jobs.PARTITIONS));
      }
    };
  }

  /** Text keys, many of them repeated. 25,000 fill a buffer of 1 MB. */
  public static Jobs.Feed words(int records) {
    return counts(records, (random, number) -> word(random));
  }

  public static Text word(Random random) {
    return new Text("word" + random.nextInt(1 << (1 + random.nextInt(16))));
  }

  public static BytesWritable bytes(Random random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return new BytesWritable(bytes);
  }
}
