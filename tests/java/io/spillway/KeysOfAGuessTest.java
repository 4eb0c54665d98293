package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.support.Child;
import io.spillway.support.Feeds;
import io.spillway.support.Jobs;
import io.spillway.support.MapRun;
import io.spillway.tool.harness.ChildJvm;
import io.spillway.tool.harness.Contender;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.WritableComparable;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The key objects that a guess makes must cost the job nothing but time. */
class KeysOfAGuessTest {
  private static final List<String> STRICT_HEAP =
      List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError");

  /** Starts with a time if the job says so. Hadoop reads only into keys that it has configured. */
  public static final class Event implements WritableComparable<Event>, Configurable {
    static final String HAS_TIME = "test.has.time";

    private Configuration conf;
    private boolean hasTime;
    int seconds;
    String name = "";

    @Override
    public void setConf(Configuration newConf) {
      conf = newConf;
      hasTime = conf.getBoolean(HAS_TIME, false);
    }

    @Override
    public Configuration getConf() {
      return conf;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      if (hasTime) {
        out.writeInt(seconds);
      }
      WritableUtils.writeString(out, name);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      seconds = hasTime ? in.readInt() : 0;
      name = WritableUtils.readString(in);
    }

    @Override
    public int compareTo(Event other) {
      throw new UnsupportedOperationException("the job has a raw comparator");
    }
  }

  /** Orders keys by their bytes. */
  public static final class ByBytes extends WritableComparator {
    @Override
    public int compare(
        byte[] left, int leftAt, int leftLength, byte[] right, int rightAt, int rightLength) {
      return compareBytes(left, leftAt, leftLength, right, rightAt, rightLength);
    }
  }

  /** Takes a contender. */
  public static final class Events {
    public static void main(String[] arguments) throws Exception {
      JobConf job = Jobs.withComparator(Jobs.of(Event.class, IntWritable.class), ByBytes.class);
      job.setBoolean(Event.HAS_TIME, true);
      Event key = new Event();
      key.setConf(job);
      key.name = "click";
      try (MapRun run = new MapRun(job, Contender.valueOf(arguments[0]), 0)) {
        run.complete(
            Feeds.counts(
                2000,
                (random, number) -> {
                  key.seconds = 1_700_000_000 + random.nextInt(1000);
                  return key;
                }));
      }
      ChildJvm.report(1);
    }

    private Events() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"STOCK", "SPILLWAY"})
  void noKeyIsReadWithoutItsConfiguration(String contender) throws Exception {
    assertThat(Child.run("", STRICT_HEAP, Events.class, contender)).containsExactly(1);
  }

  /** Makes its scratch array at its first comparison. */
  public static final class LateScratch implements WritableComparable<LateScratch> {
    private byte[] scratch;
    long id;

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeLong(id);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      id = in.readLong();
    }

    @Override
    public int compareTo(LateScratch other) {
      if (scratch == null) {
        scratch = new byte[64 << 10];
      }
      return Long.compare(Long.reverse(id), Long.reverse(other.id));
    }
  }

  /** Takes a contender. */
  public static final class LateScratches {
    public static void main(String[] arguments) throws Exception {
      JobConf job = Jobs.of(LateScratch.class, IntWritable.class);
      LateScratch key = new LateScratch();
      try (MapRun run = new MapRun(job, Contender.valueOf(arguments[0]), 0)) {
        run.complete(
            Feeds.counts(
                50_000,
                (random, number) -> {
                  key.id = random.nextLong();
                  return key;
                }));
      }
      ChildJvm.report(1);
    }

    private LateScratches() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"STOCK", "SPILLWAY"})
  void keysMayGrowHeavyAsTheyAreCompared(String contender) throws Exception {
    assertThat(Child.run("", STRICT_HEAP, LateScratches.class, contender)).containsExactly(1);
  }
}
