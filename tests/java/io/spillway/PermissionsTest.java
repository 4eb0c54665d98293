package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.support.Child;
import io.spillway.support.Feeds;
import io.spillway.support.Jobs;
import io.spillway.support.MapRun;
import io.spillway.tool.harness.ChildJvm;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.MapOutputFiles;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.JobConf;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The output's permissions follow Hadoop's setting, whatever the process's umask. */
@Tag("slow")
class PermissionsTest {
  /** Compares the collectors under each setting, and reports how many there were. */
  public static final class Main {
    public static void main(String[] settings) throws Exception {
      for (String umask : settings) {
        JobConf job =
            Jobs.with(Jobs.of(Text.class, IntWritable.class), "fs.permissions.umask-mode", umask);
        // A cached file system keeps the umask of the first job, which in a task is the only one.
        FileSystem.closeAll();
        for (int records : new int[] {10, 40_000}) {
          assertThat(permissions(job, Contender.SPILLWAY, records))
              .as("umask-mode %s, %d records", umask, records)
              .isEqualTo(permissions(job, Contender.STOCK, records));
        }
      }
      ChildJvm.report(settings.length);
    }

    private static List<String> permissions(JobConf job, Contender contender, int records)
        throws Exception {
      try (MapRun run = new MapRun(job, contender, 0)) {
        run.complete(Feeds.words(records));
        MapOutputFiles output = run.harness.output();
        List<String> permissions = new ArrayList<>();
        for (File file : List.of(output.data, output.indexFile, output.data.getParentFile())) {
          permissions.add(
              PosixFilePermissions.toString(Files.getPosixFilePermissions(file.toPath())));
        }
        return permissions;
      }
    }

    private Main() {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"000", "022", "077"})
  void theOutputHasHadoopsPermissions(String processUmask) throws Exception {
    Object[] settings = {"022", "027", "077", "000", "007", "042", "u=rwx,g=r,o="};
    assertThat(Child.run("umask " + processUmask, List.of(), Main.class, settings))
        .containsExactly(settings.length);
  }
}
