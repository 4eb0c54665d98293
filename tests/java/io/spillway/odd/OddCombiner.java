package io.spillway.odd;

import io.spillway.odd.Witness.Breach;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Reducer;

/** Combiners. None depends on the order of equal keys, and each emits only the mapper's keys. */
enum OddCombiner {
  NONE(null),
  SUM(Sum.class),
  OLD_API_SUM(OldApiSum.class),
  PASS_ON(PassOn.class),
  KEEP_FIRST(KeepFirst.class),
  COUNT(Count.class),
  COUNT_RUNS(CountRuns.class),
  CHANGE_KEY(ChangeKey.class);

  /** Null if there is none. */
  final Class<?> type;

  OddCombiner(Class<?> type) {
    this.type = type;
  }

  /** Whether it would give another result if it ran on its own output. */
  boolean worksOnlyOnce() {
    return this == COUNT || this == COUNT_RUNS || this == CHANGE_KEY;
  }

  private static void sawPair(OddKey key, OddValue value) {
    Witness witness = Witness.current();
    if (value.source != OddValue.COMBINED
        && !witness.job.records.get(value.source).key().equals(key.fields)) {
      witness.note(Breach.VALUE_UNDER_ANOTHER_KEY);
    }
  }

  private static long sum(OddKey key, Iterator<OddValue> values) {
    long sum = 0;
    while (values.hasNext()) {
      OddValue value = values.next();
      sawPair(key, value);
      sum += value.count;
    }
    return sum;
  }

  /** Tells the witness when it runs. */
  abstract static class Watched extends Reducer<OddKey, OddValue, OddKey, OddValue> {
    @Override
    public final void run(Context context) throws IOException, InterruptedException {
      Witness witness = Witness.current();
      boolean isOutermost = witness.enter();
      try {
        super.run(context);
      } finally {
        witness.leave(isOutermost);
      }
    }

    final void emit(List<?> key, long count, Context context)
        throws IOException, InterruptedException {
      context.write(new OddKey(key), OddValue.combined(count));
    }
  }

  /** Sums the counts. */
  public static final class Sum extends Watched {
    @Override
    protected void reduce(OddKey key, Iterable<OddValue> values, Context context)
        throws IOException, InterruptedException {
      emit(key.fields, sum(key, values.iterator()), context);
    }
  }

  /** Hadoop makes its groups by comparing key objects, not bytes. */
  public static final class OldApiSum extends MapReduceBase
      implements org.apache.hadoop.mapred.Reducer<OddKey, OddValue, OddKey, OddValue> {
    @Override
    public void reduce(
        OddKey key,
        Iterator<OddValue> values,
        OutputCollector<OddKey, OddValue> out,
        Reporter reporter)
        throws IOException {
      Witness witness = Witness.current();
      boolean isOutermost = witness.enter();
      try {
        out.collect(new OddKey(key.fields), OddValue.combined(sum(key, values)));
      } finally {
        witness.leave(isOutermost);
      }
    }
  }

  /** Emits what it gets, so large values go out as well as in. */
  public static final class PassOn extends Watched {
    @Override
    protected void reduce(OddKey key, Iterable<OddValue> values, Context context)
        throws IOException, InterruptedException {
      for (OddValue value : values) {
        sawPair(key, value);
        context.write(new OddKey(key.fields), value.copy());
      }
    }
  }

  /** Keeps the first key of each of {@link OddComparator.Grouping}'s groups, and drops the rest. */
  public static final class KeepFirst extends Watched {
    @Override
    protected void reduce(OddKey key, Iterable<OddValue> values, Context context)
        throws IOException, InterruptedException {
      emit(key.fields, 1, context);
    }
  }

  /** Counts the values, where it should have summed them. */
  public static final class Count extends Watched {
    @Override
    protected void reduce(OddKey key, Iterable<OddValue> values, Context context)
        throws IOException, InterruptedException {
      long count = 0;
      for (OddValue value : values) {
        sawPair(key, value);
        count++;
      }
      emit(key.fields, count, context);
    }
  }

  /** Emits one record for a whole run: its last key, and the sum of all its counts. */
  public static final class CountRuns extends Watched {
    private List<?> last;
    private long total;

    @Override
    protected void reduce(OddKey key, Iterable<OddValue> values, Context context) {
      last = key.fields;
      total += sum(key, values.iterator());
    }

    @Override
    protected void cleanup(Context context) throws IOException, InterruptedException {
      if (last != null) {
        emit(last, total, context);
      }
    }
  }

  /** Emits each sum under another record's key, so its output is in no order. */
  public static final class ChangeKey extends Watched {
    @Override
    protected void reduce(OddKey key, Iterable<OddValue> values, Context context)
        throws IOException, InterruptedException {
      List<OddRecord> records = Witness.current().job.records;
      OddRecord other = records.get(Math.floorMod(key.fields.hashCode(), records.size()));
      emit(other.key(), sum(key, values.iterator()), context);
    }
  }
}
