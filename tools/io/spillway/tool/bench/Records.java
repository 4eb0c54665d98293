package io.spillway.tool.bench;

import io.spillway.tool.harness.Dice;
import io.spillway.tool.harness.Words;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.function.Supplier;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.MapOutputCollector;

/** Kinds of records, made on the fly from a seed. */
final class Records {
  private static final int TERA_KEY_BYTES = 10;
  private static final int TERA_VALUE_BYTES = 90;
  private static final int PROSE_BYTES = 1 << 20;
  private static final int MOST_BLOB_BYTES = 512 << 10;

  final String keyClass;
  final String valueClass;
  final Maker maker;

  interface Maker {
    Emitter make(long seed, int partitions) throws IOException;
  }

  interface Emitter {
    void emit(MapOutputCollector<Object, Object> collector, long number)
        throws IOException, InterruptedException;
  }

  /** A choice for the record of this number. */
  interface Choice {
    long choose(Dice dice, long number);
  }

  /** Gives a key that may be reused. */
  interface KeyMaker {
    Object next(Dice dice);
  }

  Records(String keyClass, Class<?> valueClass, Maker maker) {
    this.keyClass = keyClass;
    this.valueClass = valueClass.getName();
    this.maker = maker;
  }

  static Records tera() {
    return tera((dice, number) -> dice.nextLong(), 0, 0);
  }

  /**
   * Text keys of ten bytes after a shared prefix, and values of 90 bytes of prose. {@code
   * hotPercent} of the records go to one partition, besides its share of the others.
   */
  static Records tera(Choice keys, int prefixBytes, int hotPercent) {
    return new Records(
        Text.class.getName(),
        Text.class,
        (seed, partitions) -> {
          ByteArrayOutputStream text = new ByteArrayOutputStream();
          new Words().writeProse(text, PROSE_BYTES + TERA_VALUE_BYTES);
          byte[] prose = text.toByteArray();
          byte[] keyBytes = Arrays.copyOf(prose, prefixBytes + TERA_KEY_BYTES);
          ByteBuffer keyView = ByteBuffer.wrap(keyBytes);
          Dice dice = new Dice(seed);
          Text key = new Text();
          Text value = new Text();
          return (collector, number) -> {
            long choice = keys.choose(dice, number);
            keyView
                .putLong(prefixBytes, choice)
                .putShort(prefixBytes + Long.BYTES, (short) Dice.mix(choice));
            key.set(keyBytes, 0, keyBytes.length);
            value.set(prose, dice.below(PROSE_BYTES), TERA_VALUE_BYTES);
            boolean isHot = hotPercent > 0 && dice.below(100) < hotPercent;
            collector.collect(key, value, isHot ? 0 : dice.below(partitions));
          };
        });
  }

  /** Keys of any class, to a random number and a random partition. */
  static Records keyed(String keyClass, Supplier<KeyMaker> keys) {
    return new Records(
        keyClass,
        LongWritable.class,
        (seed, partitions) -> {
          Dice dice = new Dice(seed);
          KeyMaker maker = keys.get();
          LongWritable value = new LongWritable();
          return (collector, number) -> {
            value.set(dice.nextLong());
            collector.collect(maker.next(dice), value, dice.below(partitions));
          };
        });
  }

  static Records longs() {
    return keyed(
        LongWritable.class.getName(),
        () -> {
          LongWritable key = new LongWritable();
          return dice -> {
            key.set(dice.nextLong());
            return key;
          };
        });
  }

  static Records intsWithoutValues() {
    return new Records(
        IntWritable.class.getName(),
        NullWritable.class,
        (seed, partitions) -> {
          Dice dice = new Dice(seed);
          IntWritable key = new IntWritable();
          return (collector, number) -> {
            key.set((int) dice.nextLong());
            collector.collect(key, NullWritable.get(), dice.below(partitions));
          };
        });
  }

  /** Zipf words, to a count of one or else to the record's number. */
  static Records words(boolean counts) {
    return new Records(
        Text.class.getName(),
        counts ? IntWritable.class : LongWritable.class,
        (seed, partitions) -> {
          Words words = new Words();
          Dice dice = new Dice(seed);
          Text key = new Text();
          IntWritable one = new IntWritable(1);
          LongWritable position = new LongWritable();
          return (collector, number) -> {
            int rank = words.drawRank(dice);
            words.set(key, rank);
            position.set(number);
            collector.collect(
                key,
                counts ? one : position,
                (int) (((Dice.mix(rank) >>> 32) * partitions) >>> 32));
          };
        });
  }

  /** Keys that never repeat, each to a count of one. */
  static Records distinctCounts() {
    return new Records(
        LongWritable.class.getName(),
        IntWritable.class,
        (seed, partitions) -> {
          Dice dice = new Dice(seed);
          LongWritable key = new LongWritable();
          IntWritable one = new IntWritable(1);
          return (collector, number) -> {
            key.set(dice.nextLong());
            collector.collect(key, one, dice.below(partitions));
          };
        });
  }

  /** About 55 bytes: one of 16 sites, one of its 16 sections, and a random page. */
  static Records urls() {
    return keyed(
        Text.class.getName(),
        () -> {
          Words words = new Words();
          byte[][] urls = new byte[256][];
          for (int i = 0; i < urls.length; i++) {
            String url =
                "https://www.example."
                    + words.get(5000 + i / 16)
                    + ".org/"
                    + words.get(9000 + i)
                    + "/item/0123456789";
            urls[i] = url.getBytes(StandardCharsets.US_ASCII);
          }
          Text key = new Text();
          return dice -> {
            byte[] url = urls[dice.below(urls.length)];
            long page = dice.nextLong();
            for (int i = 1; i <= 10; i++, page >>>= 4) {
              url[url.length - i] = (byte) ('a' + (page & 15));
            }
            key.set(url, 0, url.length);
            return key;
          };
        });
  }

  /** Lines of a word and a number, as a streaming mapper would write them. */
  static Records fields() {
    return keyed(
        Text.class.getName(),
        () -> {
          Words words = new Words();
          Text key = new Text();
          return dice -> {
            key.set(words.get(words.drawRank(dice)) + "\t" + dice.below(1_000_000));
            return key;
          };
        });
  }

  static Records javaStrings() {
    return keyed(String.class.getName(), () -> dice -> Long.toString(dice.nextLong(), 36));
  }

  /** The suffixes of a run of one letter, longest first, and then the same again. */
  static Records suffixes(int longest) {
    return keyed(
        Text.class.getName(),
        () -> {
          byte[] run = new byte[longest];
          Arrays.fill(run, (byte) 'a');
          Text key = new Text();
          return dice -> {
            key.set(run, 0, key.getLength() > 1 ? key.getLength() - 1 : longest);
            return key;
          };
        });
  }

  /** Text keys whose first bytes tell them apart, so that comparing is cheap and copying is not. */
  static Records longKeys(int length) {
    return keyed(
        Text.class.getName(),
        () -> {
          Text key = new Text(new byte[length]);
          ByteBuffer view = ByteBuffer.wrap(key.getBytes());
          return dice -> {
            view.putLong(0, dice.nextLong());
            return key;
          };
        });
  }

  static Records blobs() {
    return new Records(
        LongWritable.class.getName(),
        BytesWritable.class,
        (seed, partitions) -> {
          byte[] bytes = new byte[MOST_BLOB_BYTES];
          new Random(seed).nextBytes(bytes);
          Dice dice = new Dice(seed);
          LongWritable key = new LongWritable();
          return (collector, number) -> {
            key.set(dice.nextLong());
            collector.collect(
                key, new BytesWritable(bytes, dice.below(bytes.length)), dice.below(partitions));
          };
        });
  }
}
