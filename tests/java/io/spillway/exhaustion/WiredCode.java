package io.spillway.exhaustion;

import io.spillway.exhaustion.Tripwire.Phase;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** All that a collector calls, with points for the {@link Tripwire}. */
final class WiredCode {
  private static final Shortage.Step NOTHING = () -> {};

  private WiredCode() {}

  private static void strike(Shortage.Step step) {
    try {
      Tripwire.current.shortage.strike(step);
    } catch (Exception failure) {
      throw failure instanceof RuntimeException own ? own : new IllegalStateException(failure);
    }
  }

  private static <T> T afterPoint(T result) {
    if (Tripwire.current.trips()) {
      strike(NOTHING);
    }
    return result;
  }

  /** Gives points within {@code init}. */
  static final class Context extends MapOutputCollector.Context {
    Context(MapOutputCollector.Context plain) {
      super(plain.getMapTask(), plain.getJobConf(), plain.getReporter());
    }

    @Override
    public MapTask getMapTask() {
      return afterPoint(super.getMapTask());
    }

    @Override
    public JobConf getJobConf() {
      return afterPoint(super.getJobConf());
    }

    @Override
    public Task.TaskReporter getReporter() {
      return afterPoint(super.getReporter());
    }
  }

  /** Asking for a file is what shows that a spill or the merge has begun. */
  public static final class Paths extends MROutputFiles {
    @Override
    public Path getSpillFileForWrite(int number, long size) throws IOException {
      Tripwire.current.enter(Phase.SPILL);
      return afterPoint(super.getSpillFileForWrite(number, size));
    }

    @Override
    public Path getOutputFileForWrite(long size) throws IOException {
      Tripwire.current.enter(Phase.MERGE);
      return afterPoint(super.getOutputFileForWrite(size));
    }
  }

  /** Orders Text as Text does. */
  public static final class Comparator extends Text.Comparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      if (Tripwire.current.trips()) {
        strike(() -> super.compare(left, leftAt, leftLength, right, rightAt, rightLength));
      }
      return super.compare(left, leftAt, leftLength, right, rightAt, rightLength);
    }
  }

  /** Sums counts. A whole run is one step, so that it also reads and writes in want. */
  public static final class Combiner extends IntSumReducer<Text> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      Tripwire wire = Tripwire.current;
      if (wire.trips() && wire.leakBytes == 0) {
        strike(() -> super.run(context));
      } else {
        super.run(context);
      }
    }

    @Override
    public void reduce(Text key, Iterable<IntWritable> values, Context context)
        throws IOException, InterruptedException {
      Tripwire wire = Tripwire.current;
      if (wire.hasTripped() && wire.combinersOwn != null) {
        throw wire.combinersOwn;
      }
      if (wire.hasTripped() && wire.leakBytes > 0) {
        ((HeapShortage) wire.shortage).leak(wire.leakBytes);
      }
      super.reduce(key, values, context);
    }
  }
}
