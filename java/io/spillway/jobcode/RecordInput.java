package io.spillway.jobcode;

import io.spillway.plan.JobPlan;
import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.util.Progress;

/**
 * Records from the library, for a combiner or a reducer. The current record is always whole in the
 * array.
 */
public abstract class RecordInput implements RawKeyValueIterator {
  private static final int MOST_HEADER_BYTES = 10;

  private final boolean mayReuseArray;
  private final byte[] usual = new byte[64 << 10];
  private final DataInputBuffer key = new UnlockedInputBuffer();
  private final DataInputBuffer value = new UnlockedInputBuffer();
  private byte[] bytes = usual;
  private int filled;
  private boolean isDrained;
  private int keyStart;
  private int valueStart;
  private int recordEnd;

  protected RecordInput(JobPlan<?, ?> plan) {
    // Hadoop's array often does not change, and the job's objects may point into it.
    mayReuseArray = plan.key.copiesBytes() && plan.value.copiesBytes();
  }

  /** Returns how many bytes were read, and 0 at the end. */
  protected abstract int pull(byte[] into, int offset, int length) throws IOException;

  /** Whether the current record is so large that its array holds nothing else. */
  protected final boolean hasArrayToItself() {
    return bytes.length > usual.length;
  }

  /** Forgets what is left, to read other records. */
  final void restart() {
    recordEnd = filled;
    isDrained = false;
  }

  @Override
  public boolean next() throws IOException {
    if (filled - recordEnd < MOST_HEADER_BYTES && !fill(MOST_HEADER_BYTES) && filled == recordEnd) {
      return false;
    }
    int keyLength = bytes[recordEnd];
    int valueLength = bytes[recordEnd + 1];
    int headerLength = 2;
    if ((keyLength | valueLength) < 0) {
      int second = recordEnd + WritableUtils.decodeVIntSize(bytes[recordEnd]);
      keyLength = WritableComparator.readVInt(bytes, recordEnd);
      valueLength = WritableComparator.readVInt(bytes, second);
      headerLength = second - recordEnd + WritableUtils.decodeVIntSize(bytes[second]);
    }
    long length = (long) headerLength + keyLength + valueLength;
    if ((keyLength | valueLength) < 0 || (length > filled - recordEnd && !fill(length))) {
      throw new IOException("Spillway: the merged records are malformed");
    }
    keyStart = recordEnd + headerLength;
    valueStart = keyStart + keyLength;
    recordEnd = valueStart + valueLength;
    return true;
  }

  /** Says whether {@code needed} bytes now follow the last record. */
  private boolean fill(long needed) throws IOException {
    if (needed > Integer.MAX_VALUE - 8) {
      throw new IOException(
          "Spillway: a record of " + needed + " bytes is too large for a Java array");
    }
    if (!isDrained) {
      if (needed > bytes.length - recordEnd) {
        // These may be all that holds a large record.
        key.reset(usual, 0);
        value.reset(usual, 0);
        boolean reuses = mayReuseArray && needed <= usual.length;
        byte[] next = reuses ? usual : new byte[(int) Math.max(needed, usual.length)];
        System.arraycopy(bytes, recordEnd, next, 0, filled - recordEnd);
        bytes = next;
        filled -= recordEnd;
        recordEnd = 0;
      }
      while (filled - recordEnd < needed && !isDrained) {
        int count = pull(bytes, filled, bytes.length - filled);
        filled += count;
        isDrained = count == 0;
      }
    }
    return filled - recordEnd >= needed;
  }

  @Override
  public DataInputBuffer getKey() {
    key.reset(bytes, keyStart, valueStart - keyStart);
    return key;
  }

  @Override
  public DataInputBuffer getValue() {
    value.reset(bytes, valueStart, recordEnd - valueStart);
    return value;
  }

  @Override
  public Progress getProgress() {
    return null;
  }

  /** Lets go of a large record. */
  @Override
  public void close() {
    if (bytes.length > usual.length) {
      bytes = usual;
      filled = recordEnd = 0;
    }
    key.reset(usual, 0);
    value.reset(usual, 0);
  }
}
