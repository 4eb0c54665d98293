package io.spillway.tool.bench;

import io.spillway.tool.harness.ChildJvm;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Digest;
import io.spillway.tool.harness.Harness;
import io.spillway.tool.harness.MapOutputFiles;
import io.spillway.tool.harness.Scratch;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;

/** A workload's records as the outputs of many maps, in one folder, for one reducer to fetch. */
public final class MapOutputs {
  public final List<File> files = new ArrayList<>();

  private final File folder;
  private final Tally tally = new Tally();

  public MapOutputs(File folder, int maps) {
    this.folder = folder;
    for (int map = 0; map < maps; map++) {
      files.add(new File(folder, map + ".out"));
    }
  }

  /**
   * Writes them with Spillway's collector, and returns their digest by Hadoop's reader. The maps
   * share out one stream of records, since starting a stream takes longer than a small map.
   */
  public long write(Workload workload, JobConf job, long records)
      throws IOException, InterruptedException, ClassNotFoundException {
    Records.Emitter emitter = workload.source.maker.make(1, 1);
    long digest = 0;
    long number = 0;
    for (int map = 0; map < files.size(); map++) {
      try (Scratch scratch = new Scratch(folder)) {
        Harness harness = new Harness(job, scratch.folder, 0);
        MapOutputCollector<Object, Object> collector = harness.open(Contender.SPILLWAY);
        for (long end = records * (map + 1) / files.size(); number < end; number++) {
          emitter.emit(collector, number);
        }
        collector.flush();
        collector.close();
        digest += Digest.of(harness, tally);
        MapOutputFiles output = harness.output();
        Files.move(output.data.toPath(), files.get(map).toPath());
        Files.move(output.indexFile.toPath(), new File(files.get(map) + ".index").toPath());
      }
    }
    return digest;
  }

  /**
   * Takes a workload, a record count and NAME=VALUE pairs, and writes to the working folder.
   * Reports the digest, the records and their bytes.
   */
  public static void main(String[] arguments) throws Exception {
    Workload workload = Workloads.named(arguments[0]);
    JobConf job =
        workload.configure(new JobConf(), Arrays.asList(arguments).subList(2, arguments.length));
    MapOutputs outputs = new MapOutputs(new File("").getAbsoluteFile(), workload.maps);
    long digest = outputs.write(workload, job, Long.parseLong(arguments[1]));
    ChildJvm.report(digest, outputs.tally.records, outputs.tally.bytes);
  }
}
