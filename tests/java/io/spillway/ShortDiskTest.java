package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.support.Child;
import io.spillway.support.Jobs;
import io.spillway.tool.harness.ChildJvm;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Digest;
import io.spillway.tool.harness.Harness;
import io.spillway.tool.harness.Scratch;
import java.io.File;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.compress.SnappyCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Output that fits its disk only when compressed. The disk is a tmpfs that the child alone sees,
 * which needs no root, but a kernel that allows user namespaces.
 */
@Tag("slow")
class ShortDiskTest {
  private static final int RECORD_BYTES = 4096;

  /** Takes megabytes of buffer and of output. Reports Hadoop's digest and ours. */
  public static final class Main {
    public static void main(String[] arguments) throws Exception {
      JobConf job =
          Jobs.withBuffer(
              Jobs.withCodec(Jobs.of(LongWritable.class, BytesWritable.class), SnappyCodec.class),
              Integer.parseInt(arguments[0]));
      int records = (Integer.parseInt(arguments[1]) << 20) / RECORD_BYTES;
      ChildJvm.report(run(job, Contender.STOCK, records), run(job, Contender.SPILLWAY, records));
    }

    private static long run(JobConf job, Contender contender, int records) throws Exception {
      try (Scratch scratch = new Scratch(new File("disk"))) {
        Harness harness = new Harness(job, scratch.folder, 0);
        MapOutputCollector<Object, Object> collector = harness.open(contender);
        Random random = new Random(1);
        BytesWritable zeros = new BytesWritable(new byte[RECORD_BYTES]);
        for (int i = 0; i < records; i++) {
          collector.collect(new LongWritable(random.nextLong()), zeros, i % Jobs.PARTITIONS);
        }
        collector.flush();
        collector.close();
        return Digest.of(harness);
      }
    }

    private Main() {}
  }

  /** With the first buffer only the size asked for is too large; with the second, spills are. */
  @ParameterizedTest
  @CsvSource({"2,60,30", "32,120,48"})
  void whatFitsUnderHadoopFits(int sortMb, int outputMb, int diskMb) throws Exception {
    String mount = "mkdir disk && mount -t tmpfs -o size=" + diskMb + "m none disk";
    String shell = "set -- unshare -rm sh -c '" + mount + " && exec \"$@\"' sh \"$@\"";
    long[] digests = Child.run(shell, List.of(), Main.class, sortMb, outputMb);
    assertThat(digests[1]).isEqualTo(digests[0]);
  }
}
