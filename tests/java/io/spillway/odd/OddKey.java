package io.spillway.odd;

import io.spillway.odd.Witness.Breach;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.io.WritableComparable;

/** The key of every odd job. It takes its shape and order from the job that is running. */
public final class OddKey implements WritableComparable<OddKey> {
  List<?> fields = List.of();

  /** Whether it has been compared since it was read. */
  boolean isUsedUp;

  private boolean awaitsWrite;

  public OddKey() {}

  /** A key to emit, once. */
  OddKey(List<?> fields) {
    this.fields = fields;
    awaitsWrite = true;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    Witness witness = Witness.current();
    witness.sawWrite(out, awaitsWrite);
    awaitsWrite = false;
    witness.job.order.shape().write(fields, out);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    Witness witness = Witness.current();
    try {
      fields = witness.job.order.shape().read(in);
    } catch (IOException unreadable) {
      witness.note(Breach.INVENTED_KEY);
      throw unreadable;
    }
    isUsedUp = false;
    witness.sawKey(fields);
  }

  @Override
  public int compareTo(OddKey other) {
    Witness witness = Witness.current();
    boolean isOutermost = witness.enter();
    try {
      return witness.job.order.compare(fields, other.fields);
    } finally {
      witness.leave(isOutermost);
    }
  }
}
