package io.spillway.tool.harness;

import io.spillway.plan.Options;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.zip.CRC32;
import org.apache.hadoop.mapreduce.MRConfig;

/** Whole jobs on Hadoop's local job runner. */
public final class LocalJobs {
  private LocalJobs() {}

  /** Runs on this machine, in {@code folder}, with no fallback and no time lost to polling. */
  public static Map<String, String> settings(Contender contender, File folder) {
    Map<String, String> settings = new LinkedHashMap<>(contender.settings());
    settings.put(Options.FALLBACK, "false");
    settings.put(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME);
    settings.put("fs.defaultFS", "file:///");
    settings.put("hadoop.tmp.dir", new File(folder, "tmp").getPath());
    settings.put(MRConfig.LOCAL_DIR, new File(folder, "local").getPath());
    settings.put("mapreduce.jobtracker.staging.root.dir", new File(folder, "staging").getPath());
    settings.put("mapreduce.client.completion.pollinterval", "20");
    settings.put("mapreduce.client.progressmonitor.pollinterval", "20");
    // The local file system's 32 MB blocks would make tasks far smaller than a cluster's.
    settings.put("fs.local.block.size", Long.toString(256 << 20));
    return settings;
  }

  /** A checksum of a job's part files, in order. */
  public static long checksum(File output) throws IOException {
    File[] parts = output.listFiles((folder, name) -> name.startsWith("part-"));
    if (parts == null || parts.length == 0) {
      throw new IOException("the job wrote nothing to " + output);
    }
    Arrays.sort(parts);
    CRC32 checksum = new CRC32();
    byte[] piece = new byte[1 << 16];
    long length = 0;
    for (File part : parts) {
      try (InputStream in = Files.newInputStream(part.toPath())) {
        for (int count; (count = in.read(piece)) > 0; length += count) {
          checksum.update(piece, 0, count);
        }
      }
    }
    return (length << 32) | checksum.getValue();
  }
}
