package io.spillway;

import io.spillway.plan.Options;
import io.spillway.support.Feeds;
import io.spillway.support.Hooked;
import io.spillway.support.Jobs;
import io.spillway.support.Outcome;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Keys that take the sort and the merge off their usual ways. The benchmark times them. */
class LongKeysTest {
  private final JobConf words = Jobs.of(Text.class, IntWritable.class);

  /** Each level of a radix sort splits off only one key. Some come twice, and so tie to the end. */
  @ParameterizedTest
  @CsvSource({"16,''", "1,''", "16,b"})
  void suffixesOfARunOfOneLetterLongestFirst(int sortMb, String ending) throws Exception {
    Outcome.likeStock(
        Jobs.withBuffer(words, sortMb),
        collector -> {
          for (int length = 3000; length >= 0; length--) {
            Text key = new Text("a".repeat(length) + ending);
            collector.collect(key, new IntWritable(length), 0);
            if (length % 10 == 0) {
              collector.collect(key, new IntWritable(-length), 0);
            }
          }
        });
  }

  /** They differ at the start, at the end or not at all, and short ones lie between them. */
  @ParameterizedTest
  @CsvSource({"1,false", "4,false", "32,false", "4,true"})
  void keysOf64KbUnderTheJobsComparator(int sortMb, boolean mayLearn) throws Exception {
    String middle = "m".repeat(64 << 10);
    JobConf job = Jobs.withComparator(Jobs.withBuffer(words, sortMb), Hooked.Comparator.class);
    Outcome.likeStock(
        Jobs.with(job, Options.LEARN_ORDER, mayLearn),
        Feeds.counts(
            240,
            (random, number) ->
                new Text(random.nextInt(5) + (number % 4 == 0 ? "" : middle) + random.nextInt(9))));
  }
}
