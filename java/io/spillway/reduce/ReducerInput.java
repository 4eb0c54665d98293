package io.spillway.reduce;

import io.spillway.jobcode.RecordInput;
import io.spillway.plan.JobPlan;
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

  /**
   * The old API takes a buffer's end for its length. So unless a key or value starts its array, a
   * deserializer that reads to the end would go on into other records.
   */
  private final boolean movesToStart;

  private final Part key = new Part();
  private final Part value = new Part();

  /** A key or a value at the start of an array. */
  private static final class Part {
    private final DataInputBuffer buffer = new DataInputBuffer();
    private final byte[] usual = new byte[USUAL_BYTES];
    private byte[] bytes = usual;
    private int length;

    void take(DataInputBuffer from, boolean mayOverwrite) {
      length = from.getLength() - from.getPosition();
      bytes = mayOverwrite ? from.getData() : length <= usual.length ? usual : new byte[length];
      System.arraycopy(from.getData(), from.getPosition(), bytes, 0, length);
    }

    void drop() {
      bytes = usual;
      buffer.reset(usual, 0);
    }

    DataInputBuffer open() {
      buffer.reset(bytes, length);
      return buffer;
    }
  }

  ReducerInput(OffHeapMergeManager<?, ?> manager, long totalBytes) {
    super(manager.plan);
    this.manager = manager;
    this.totalBytes = totalBytes;
    JobPlan<?, ?> plan = manager.plan;
    // Hadoop's own classes read no further than their lengths say.
    movesToStart =
        !plan.job.getUseNewReducer() && !(plan.key.copiesBytes() && plan.value.copiesBytes());
  }

  @Override
  public boolean next() throws IOException {
    if (!movesToStart) {
      return super.next();
    }
    key.drop();
    value.drop();
    if (!super.next()) {
      return false;
    }
    key.take(super.getKey(), false);
    value.take(super.getValue(), hasArrayToItself());
    return true;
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
    return movesToStart ? key.open() : super.getKey();
  }

  @Override
  public DataInputBuffer getValue() {
    return movesToStart ? value.open() : super.getValue();
  }

  @Override
  public Progress getProgress() {
    return progress;
  }
}
