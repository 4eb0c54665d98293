package io.spillway;

import static org.apache.hadoop.mapreduce.TaskCounter.COMBINE_INPUT_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.support.Delivery;
import io.spillway.support.Jobs;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.Reducer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The combiner's runs end at the very records where the bufferfuls of Hadoop's collector do. */
@Tag("slow")
class BufferfulBoundariesTest {
  private static final int CASES = 200;
  private static final int HADOOPS_BYTES_PER_RECORD = 16;
  private static final byte[] ZEROS = new byte[4 << 20];

  /** Bare bytes, perhaps none, written so many at a time. Reading keeps only their number. */
  public static final class Blob implements Writable {
    private final byte[] bytes;
    private final int step;
    private int length;

    public Blob() {
      this(ZEROS, 0, 1);
    }

    Blob(byte[] bytes, int length, int step) {
      this.bytes = bytes;
      this.length = length;
      this.step = step;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      for (int at = 0; at < length; at += step) {
        out.write(bytes, at, Math.min(step, length - at));
      }
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      length = in.skipBytes(ZEROS.length);
    }
  }

  /** Shorter keys first. */
  public static final class ByLength extends WritableComparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      return Integer.compare(leftLength, rightLength);
    }
  }

  /** Emits one record for each run: how many records it had, and how many bytes. */
  public static final class Census extends Reducer<Blob, Blob, Blob, Blob> {
    @Override
    public void run(Context context) throws IOException, InterruptedException {
      int records = 0;
      int bytes = 0;
      while (context.nextKey()) {
        for (Blob value : context.getValues()) {
          records++;
          bytes += context.getCurrentKey().length + value.length;
        }
      }
      byte[] census = ByteBuffer.allocate(8).putInt(records).putInt(bytes).array();
      context.write(new Blob(), new Blob(census, census.length, census.length));
    }
  }

  /** Mostly up to {@code usual} bytes. One in {@code rarity} is large, or about a buffer's size. */
  private record Sizes(int usual, int rarity, int buffer) {
    static Sizes draw(SplittableRandom random, int buffer) {
      int usual = random.nextInt(6) == 0 ? 0 : 1 << random.nextInt(2, 19);
      // So that a bufferful has a few of the rare ones, however short the others are.
      int rarity = random.nextBoolean() ? Integer.MAX_VALUE : 4 + buffer / (usual + 64);
      return new Sizes(usual, rarity, buffer);
    }

    int next(SplittableRandom random) {
      if (random.nextInt(rarity) != 0) {
        return random.nextInt(usual + 1);
      }
      return switch (random.nextInt(4)) {
        case 0 -> buffer - random.nextInt(100);
        case 1 -> buffer + random.nextInt(buffer / 2);
        default -> random.nextInt(buffer);
      };
    }
  }

  static IntStream seeds() {
    return IntStream.range(0, CASES);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void eachRunIsOneOfHadoopsBufferfuls(int seed) throws Exception {
    SplittableRandom random = new SplittableRandom(seed);
    int sortMb = random.nextInt(1, 3);
    float share = random.nextBoolean() ? 0.8f : random.nextInt(5, 100) / 100f;
    Sizes keys = Sizes.draw(random, sortMb << 20);
    Sizes values = Sizes.draw(random, sortMb << 20);
    int step = random.nextBoolean() ? ZEROS.length : 1 << random.nextInt(6, 16);
    // Enough to go around Hadoop's ring of a buffer several times.
    long volume = (long) (random.nextDouble(1, 12) * Math.max(share, 0.3) * (sortMb << 20));
    long feedSeed = random.nextLong();

    Jobs.Feed feed =
        collector -> {
          SplittableRandom lengths = new SplittableRandom(feedSeed);
          for (long fed = 0; fed < volume; ) {
            Blob key = new Blob(ZEROS, keys.next(lengths), step);
            Blob value = new Blob(ZEROS, values.next(lengths), step);
            collector.collect(key, value, 0);
            // Large records count for less, or a few of them would be all that there is.
            fed += HADOOPS_BYTES_PER_RECORD + Math.min(key.length + value.length, sortMb << 18);
          }
        };
    JobConf job =
        Jobs.with(
            Jobs.withComparator(
                Jobs.withCombiner(Jobs.of(Blob.class, Blob.class), Census.class), ByLength.class),
            MRJobConfig.NUM_REDUCES,
            1,
            MRJobConfig.IO_SORT_MB,
            sortMb,
            MRJobConfig.MAP_SORT_SPILL_PERCENT,
            share,
            MRJobConfig.MAP_COMBINE_MIN_SPILLS,
            1000);

    Delivery hadoops = Delivery.ofHadoop(job, feed);
    // Each bufferful leaves one record: its census, or itself if it was too large for the buffer.
    assertThat(hadoops.rows.size()).isEqualTo(hadoops.bufferfuls());
    try {
      Delivery ours = Delivery.ofSpillway(job, feed);
      ours.assertSameRecords(hadoops);
      assertThat(ours.counter(COMBINE_INPUT_RECORDS))
          .isEqualTo(hadoops.counter(COMBINE_INPUT_RECORDS));
    } catch (AssertionError | Exception failure) {
      throw new AssertionError(
          "seed %d: %d MB, spilling at %s, keys of %s, values of %s, in writes of %d: %s"
              .formatted(seed, sortMb, share, keys, values, step, failure.getMessage()),
          failure);
    }
  }
}
