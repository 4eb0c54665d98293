package io.spillway.support;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** A job's code that calls {@link #hook} whenever it runs. */
public final class Hooked {
  public static volatile Runnable hook = () -> {};

  private Hooked() {}

  public static void reset() {
    hook = () -> {};
  }

  /** Orders Text as Text does. */
  public static final class Comparator extends Text.Comparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      hook.run();
      return super.compare(left, leftAt, leftLength, right, rightAt, rightLength);
    }
  }

  /** Sums counts. */
  public static final class Combiner extends IntSumReducer<Text> {
    @Override
    public void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      hook.run();
      super.reduce(key, values, context);
    }
  }

  /** A subclass, so it has to run in Java. */
  public static final class Codec extends DefaultCodec {
    @Override
    public CompressionOutputStream createOutputStream(OutputStream out, Compressor compressor)
        throws IOException {
      hook.run();
      return super.createOutputStream(out, compressor);
    }
  }

  /** A value of so many bytes, which it writes in small parts, and perhaps then throws. */
  public static final class Filler implements Writable {
    private final int length;
    private final boolean throwsAtEnd;

    public Filler(int length, boolean throwsAtEnd) {
      this.length = length;
      this.throwsAtEnd = throwsAtEnd;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      for (int i = 0; i < length / Integer.BYTES; i++) {
        out.writeInt(i);
      }
      if (throwsAtEnd) {
        throw new IOException("the serializer's own");
      }
    }

    @Override
    public void readFields(DataInput in) {
      throw new UnsupportedOperationException();
    }
  }
}
