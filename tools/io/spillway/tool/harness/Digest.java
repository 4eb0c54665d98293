package io.spillway.tool.harness;

import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;

/**
 * Checks that a map output or a reducer's input is in order, and sums it up in a number that does
 * not depend on the order of equal keys.
 */
public final class Digest {
  private final RawComparator<?> comparator;
  private final boolean valuesAreCounts;
  private final CRC32 checksum = new CRC32();
  private final DataOutputBuffer lastKey = new DataOutputBuffer();
  private boolean hasLastKey;
  private long sum;

  private Digest(JobConf job) {
    comparator = job.getOutputKeyComparator();
    valuesAreCounts =
        job.getCombinerClass() != null || job.get("mapreduce.job.combine.class") != null;
  }

  /**
   * A job with a combiner must have {@code IntWritable} values that it sums. How far they have been
   * summed then makes no difference either.
   */
  public static long of(Harness harness) throws IOException {
    return of(harness, (key, value) -> {});
  }

  /** Shows each record to {@code onlooker} too. */
  public static long of(Harness harness, MapOutputFiles.Visitor onlooker) throws IOException {
    Digest digest = new Digest(harness.job);
    MapOutputFiles output = harness.output();
    for (int partition = 0; partition < harness.job.getNumReduceTasks(); partition++) {
      int number = partition;
      digest.hasLastKey = false;
      output.read(
          partition,
          (key, value) -> {
            digest.add(number, key, value);
            onlooker.visit(key, value);
          });
    }
    return digest.sum;
  }

  /** Runs a shuffle. With one partition, this should be the sum of the map outputs' digests. */
  public static long ofShuffle(ReduceHarness harness, Contender contender)
      throws IOException, InterruptedException, ClassNotFoundException {
    Digest digest = new Digest(harness.job);
    harness.drain(contender.shuffleClassName, (key, value) -> digest.add(0, key, value));
    return digest.sum;
  }

  /** A buffer's "length" is where its bytes end, and a shuffle's do not start at 0. */
  private void add(int partition, DataInputBuffer key, DataInputBuffer value) throws IOException {
    int keyAt = key.getPosition();
    int keyLength = key.getLength() - keyAt;
    int valueAt = value.getPosition();
    if (hasLastKey
        && comparator.compare(
                lastKey.getData(), 0, lastKey.getLength(), key.getData(), keyAt, keyLength)
            > 0) {
      throw new IOException("partition " + partition + " is out of order");
    }
    lastKey.reset();
    lastKey.write(key.getData(), keyAt, keyLength);
    hasLastKey = true;

    checksum.reset();
    checksum.update(key.getData(), keyAt, keyLength);
    if (!valuesAreCounts) {
      checksum.update(value.getData(), valueAt, value.getLength() - valueAt);
    }
    long weight = valuesAreCounts ? WritableComparator.readInt(value.getData(), valueAt) : 1;
    sum += weight * Dice.mix((checksum.getValue() << 32) + partition + 1);
  }
}
