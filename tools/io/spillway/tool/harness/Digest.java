package io.spillway.tool.harness;

import java.io.IOException;
import java.util.zip.CRC32;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.RawComparator;
import org.apache.hadoop.io.WritableComparator;

/**
 * Checks that a map output is in order, and sums it up in a number that does not depend on the
 * order of equal keys.
 */
public final class Digest {
  private final RawComparator<?> comparator;
  private final boolean valuesAreCounts;
  private final CRC32 checksum = new CRC32();
  private final DataOutputBuffer lastKey = new DataOutputBuffer();
  private boolean hasLastKey;
  private long sum;

  private Digest(RawComparator<?> comparator, boolean valuesAreCounts) {
    this.comparator = comparator;
    this.valuesAreCounts = valuesAreCounts;
  }

  /**
   * A job with a combiner must have {@code IntWritable} values that it sums. How far they have been
   * summed then makes no difference either.
   */
  public static long of(Harness harness) throws IOException {
    boolean combines =
        harness.job.getCombinerClass() != null
            || harness.job.get("mapreduce.job.combine.class") != null;
    Digest digest = new Digest(harness.job.getOutputKeyComparator(), combines);
    MapOutputFiles output = harness.output();
    for (int partition = 0; partition < harness.job.getNumReduceTasks(); partition++) {
      int number = partition;
      digest.hasLastKey = false;
      output.read(partition, (key, value) -> digest.add(number, key, value));
    }
    return digest.sum;
  }

  private void add(int partition, DataInputBuffer key, DataInputBuffer value) throws IOException {
    if (hasLastKey
        && comparator.compare(
                lastKey.getData(), 0, lastKey.getLength(), key.getData(), 0, key.getLength())
            > 0) {
      throw new IOException("partition " + partition + " is out of order");
    }
    lastKey.reset();
    lastKey.write(key.getData(), 0, key.getLength());
    hasLastKey = true;

    checksum.reset();
    checksum.update(key.getData(), 0, key.getLength());
    if (!valuesAreCounts) {
      checksum.update(value.getData(), 0, value.getLength());
    }
    long weight = valuesAreCounts ? WritableComparator.readInt(value.getData(), 0) : 1;
    sum += weight * Dice.mix((checksum.getValue() << 32) + partition + 1);
  }
}
