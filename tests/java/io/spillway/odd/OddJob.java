package io.spillway.odd;

import io.spillway.support.Jobs;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.MRJobConfig;

/**
 * A job that works on Hadoop, all drawn from one seed: settings, keys, order, combiner and records.
 * Its code runs only while a {@link Witness} watches it.
 */
final class OddJob {
  /** Hadoop's bookkeeping, a key, and a value but for its padding. */
  private static final int USUAL_RECORD_BYTES = 48;

  final long seed;
  final OddSettings settings;
  final OddOrder order;
  final OddComparator comparator;
  final OddCombiner combiner;
  final List<OddRecord> records = new ArrayList<>();

  /** Whether a record is larger than {@code sort.mb}. */
  final boolean hasOversize;

  static OddJob of(long seed) {
    return new OddJob(seed, false);
  }

  /** The same job with a combiner that sums, for when Hadoop runs it more than once after all. */
  OddJob summing() {
    return new OddJob(seed, true);
  }

  private OddJob(long seed, boolean mustSum) {
    this.seed = seed;
    SplittableRandom random = new SplittableRandom(seed);
    settings = OddSettings.any(random);
    hasOversize = random.nextInt(settings.isCut() ? 4 : 10) == 0;
    OddCombiner drawn = random.nextInt(4) == 0 ? OddCombiner.NONE : drawCombiner(random);
    combiner = mustSum ? OddCombiner.SUM : drawn;
    comparator = drawComparator(random, drawn);
    // Among keys that are equal but not the same, a combiner might get any one first.
    boolean isTotal = drawn != OddCombiner.NONE || random.nextBoolean();
    order = OddOrder.any(random, Composites.Nested.any(random, 0), isTotal);
    drawRecords(random);
  }

  /**
   * Hadoop sizes its next bufferful by its count of bytes, which for an oversize record is whatever
   * a codec or cipher has passed on so far. Then later bufferfuls may end a record apart from ours.
   */
  boolean hasExactBufferfuls() {
    return !hasOversize || (settings.codec() == null && !settings.isEncrypted());
  }

  JobConf conf() {
    JobConf job = settings.applyTo(Jobs.of(OddKey.class, OddValue.class));
    if (comparator.type != null) {
      job = Jobs.withComparator(job, comparator.type);
    }
    if (combiner == OddCombiner.KEEP_FIRST) {
      job.set(MRJobConfig.COMBINER_GROUP_COMPARATOR_CLASS, OddComparator.Grouping.class.getName());
    }
    return combiner.type == null ? job : Jobs.withCombiner(job, combiner.type);
  }

  Jobs.Feed feed() {
    return collector -> {
      for (int number = 0; number < records.size(); number++) {
        OddRecord record = records.get(number);
        collector.collect(
            new OddKey(record.key()),
            new OddValue(record.count(), number, record.padding()),
            record.partition());
      }
    };
  }

  @SafeVarargs
  static <T> T oneOf(SplittableRandom random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private OddCombiner drawCombiner(SplittableRandom random) {
    if (!hasExactBufferfuls()) {
      return oneOf(random, OddCombiner.SUM, OddCombiner.OLD_API_SUM, OddCombiner.PASS_ON);
    }
    double expected = Math.ceil(settings.bufferfuls()) + (hasOversize ? 2 : 0);
    if (expected < settings.bufferfulsToCombineAgain() && random.nextInt(3) > 0) {
      return oneOf(random, OddCombiner.COUNT, OddCombiner.COUNT_RUNS, OddCombiner.CHANGE_KEY);
    }
    return oneOf(
        random,
        OddCombiner.SUM,
        OddCombiner.OLD_API_SUM,
        OddCombiner.PASS_ON,
        OddCombiner.KEEP_FIRST,
        OddCombiner.KEEP_FIRST);
  }

  private static OddComparator drawComparator(SplittableRandom random, OddCombiner combiner) {
    OddComparator drawn = oneOf(random, OddComparator.values());
    // The old API compares objects, and some twice. Groups must be neighbours in the order.
    boolean failsOnHadoop =
        switch (drawn) {
          case CONSUMING -> combiner == OddCombiner.OLD_API_SUM;
          case BYTES -> combiner == OddCombiner.OLD_API_SUM || combiner == OddCombiner.KEEP_FIRST;
          default -> false;
        };
    return failsOnHadoop ? OddComparator.PARSING : drawn;
  }

  private void drawRecords(SplittableRandom random) {
    double volume = settings.bufferfuls() * settings.spillShare() * settings.bufferBytes();
    // Mostly enough in a bufferful to learn an order from, and no more, since comparing takes time.
    int perBufferful = oneOf(random, 100, 1800, 2500, 2500, 4000, 8000);
    int count = 1 + (int) Math.min(16_000, settings.bufferfuls() * perBufferful);
    int padding = Math.max(0, (int) (volume / count) - USUAL_RECORD_BYTES);
    List<List<?>> keys = drawKeys(random, count);

    int[] paddings = random.ints(count, 0, 2 * padding + 1).toArray();
    for (int large = random.nextInt(6) == 0 ? random.nextInt(1, 4) : 0; large > 0; large--) {
      paddings[random.nextInt(count)] = random.nextInt(settings.bufferBytes() / 10 * 7);
    }
    for (int oversize = hasOversize ? random.nextInt(1, 3) : 0; oversize > 0; oversize--) {
      paddings[random.nextInt(count)] = settings.bufferBytes() + random.nextInt(1 << 18);
    }
    boolean partitionsByKey = random.nextBoolean();
    for (int number = 0; number < count; number++) {
      List<?> key = keys.get(number);
      int hash = partitionsByKey ? key.hashCode() : random.nextInt();
      records.add(
          new OddRecord(
              key,
              random.nextInt(1, 10),
              paddings[number],
              Math.floorMod(hash, settings.partitions())));
    }
  }

  /** Early keys, which repeat, and towards the end perhaps a few late ones among them. */
  private List<List<?>> drawKeys(SplittableRandom random, int count) {
    List<List<?>> early =
        Stream.<List<?>>generate(() -> order.shape().draw(random, false))
            .limit(1 + count / oneOf(random, 1, 1, 4, 20, 500))
            .toList();
    List<List<?>> keys = new ArrayList<>();
    random.ints(count, 0, early.size()).forEach(index -> keys.add(early.get(index)));
    if (random.nextInt(8) == 0) {
      Comparator<List<?>> sorted = order::compare;
      keys.sort(random.nextBoolean() ? sorted : sorted.reversed());
    }
    int firstLate = (int) (count * random.nextDouble(0.4, 1));
    for (int late = oneOf(random, 0, 1, 3, 10, 40); late > 0; late--) {
      int place = random.nextInt(firstLate, count);
      keys.set(
          place,
          random.nextInt(3) == 0
              ? order.withRareValue(keys.get(place))
              : order.shape().draw(random, true));
    }
    return keys;
  }

  @Override
  public String toString() {
    return "seed %d: %d records%s, combiner %s, comparator %s, %s, keys of %s"
        .formatted(
            seed,
            records.size(),
            hasOversize ? ", some oversize" : "",
            combiner,
            comparator,
            settings,
            order);
  }
}
