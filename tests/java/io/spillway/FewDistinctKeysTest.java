package io.spillway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.support.Delivery;
import io.spillway.support.Feeds;
import io.spillway.support.Jobs;
import java.text.Collator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Test;

/** Hadoop's quicksort sets equal keys aside, so a few distinct keys cost it linear time. */
class FewDistinctKeysTest {
  private static final AtomicLong COMPARISONS = new AtomicLong();

  /** An order that no layout gives, for keys under 128 bytes. */
  public static final class Collated extends WritableComparator {
    private final Collator collator = Collator.getInstance(Locale.US);

    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      COMPARISONS.incrementAndGet();
      return collator.compare(
          new String(left, leftAt + 1, leftLength - 1, UTF_8),
          new String(right, rightAt + 1, rightLength - 1, UTF_8));
    }
  }

  @Test
  void theyCostNoMoreComparisonsThanUnderHadoop() throws Exception {
    List<String> words = List.of("apple", "Banana", "cherry", "Date");
    JobConf job =
        Jobs.withBuffer(
            Jobs.withComparator(Jobs.of(Text.class, IntWritable.class), Collated.class), 100);
    Jobs.Feed feed =
        Feeds.counts(200_000, (random, number) -> new Text(words.get(random.nextInt(4))));
    COMPARISONS.set(0);
    Delivery.ofHadoop(job, feed);
    long hadoops = COMPARISONS.getAndSet(0);
    Delivery.ofSpillway(job, feed);
    assertThat(COMPARISONS.get()).isLessThanOrEqualTo(hadoops);
  }
}
