package io.spillway.odd;

import io.spillway.odd.Witness.Breach;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableUtils;

/** A count, the number of the record that it came from, and padding that follows from that. */
public final class OddValue implements Writable {
  /** The source of a value that a combiner made. */
  static final int COMBINED = -1;

  /** It does not compress, so that a file's size says little about the codec and much about us. */
  private static final byte[] NOISE = new byte[4 << 20];

  private static final int PIECE = 64 << 10;

  static {
    new SplittableRandom(1).nextBytes(NOISE);
  }

  long count;
  int source;
  private int padding;
  private boolean awaitsWrite;

  public OddValue() {}

  /** A value to emit, once. */
  OddValue(long count, int source, int padding) {
    this.count = count;
    this.source = source;
    this.padding = padding;
    awaitsWrite = true;
  }

  static OddValue combined(long count) {
    Witness.current().combinerEmits(count);
    return new OddValue(count, COMBINED, 0);
  }

  static long countIn(ByteBuffer serialized) {
    return serialized.getLong(0);
  }

  OddValue copy() {
    return new OddValue(count, source, padding);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    Witness.current().sawWrite(out, awaitsWrite);
    awaitsWrite = false;
    out.writeLong(count);
    WritableUtils.writeVInt(out, source);
    WritableUtils.writeVInt(out, padding);
    for (int done = 0; done < padding; done += PIECE) {
      out.write(NOISE, noiseAt(done), Math.min(PIECE, padding - done));
    }
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    Witness witness = Witness.current();
    count = in.readLong();
    source = WritableUtils.readVInt(in);
    padding = WritableUtils.readVInt(in);
    witness.sawValue(source, count, padding);
    for (int done = 0; done < padding; done += PIECE) {
      byte[] piece = new byte[Math.min(PIECE, padding - done)];
      in.readFully(piece);
      int start = noiseAt(done);
      if (!Arrays.equals(piece, 0, piece.length, NOISE, start, start + piece.length)) {
        witness.note(Breach.INVENTED_VALUE);
      }
    }
  }

  private int noiseAt(int done) {
    return Math.floorMod(source * 1_000_003L + done, NOISE.length - PIECE);
  }
}
