package io.spillway.reduce;

import io.spillway.jobcode.RecordInput;
import java.io.IOException;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.util.Progress;

/** The merged records for the reducer. */
final class ReducerInput extends RecordInput {
  private static final int USUAL_BYTES = 4 << 10;

  private final OffHeapMergeManager<?, ?> manager;
  private final Progress progress = new Progress();
  private final long totalBytes;
  private long readBytes;

  /** Each is null where no copy is needed. */
  private final Copy keyCopy;

  private final Copy valueCopy;

  /**
   * The old API takes a buffer's end for its length. So unless a key or value starts its array, a
   * deserializer that reads to the end would go on into other records.
   */
  private static final class Copy {
    private final byte[] usual = new byte[USUAL_BYTES];

    DataInputBuffer atStart(DataInputBuffer part) {
      int length = part.getLength() - part.getPosition();
      byte[] bytes = length <= usual.length ? usual : new byte[length];
      System.arraycopy(part.getData(), part.getPosition(), bytes, 0, length);
      part.reset(bytes, 0, length);
      return part;
    }
  }

  ReducerInput(OffHeapMergeManager<?, ?> manager, long totalBytes) {
    super(manager.plan);
    this.manager = manager;
    this.totalBytes = totalBytes;
    // Hadoop's own classes read no further than their lengths say.
    boolean copies = !manager.plan.job.getUseNewReducer();
    keyCopy = copies && !manager.plan.key.copiesBytes() ? new Copy() : null;
    valueCopy = copies && !manager.plan.value.copiesBytes() ? new Copy() : null;
  }

  @Override
  protected int pull(byte[] into, int offset, int length) throws IOException {
    int count = manager.shuffle.read(into, offset, length);
    readBytes += count;
    progress.set(count == 0 ? 1 : (float) readBytes / totalBytes);
    if (count == 0) {
      manager.endReading();
    }
    return count;
  }

  @Override
  public DataInputBuffer getKey() {
    return keyCopy == null ? super.getKey() : keyCopy.atStart(super.getKey());
  }

  @Override
  public DataInputBuffer getValue() {
    return valueCopy == null ? super.getValue() : valueCopy.atStart(super.getValue());
  }

  @Override
  public Progress getProgress() {
    return progress;
  }
}
