package io.spillway.plan;

import io.spillway.bridge.NativeSettings;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapred.JobConf;

/** What a map task that runs in this JVM gets: its buffer, and its settings for the library. */
public final class MapPlan {
  public static final String WRITE_LIMIT = "mapreduce.task.local-fs.write-limit.bytes";

  private static final int SHUFFLE_MODE = 0640;

  public final long bufferMb;

  /** Null if the buffer is not fitted to a container. */
  public final MemoryPlan memory;

  private final JobPlan<?, ?> plan;

  public MapPlan(JobPlan<?, ?> plan, Options options) throws IOException {
    this.plan = plan;
    int wantedMb = plan.sort.sortMb;
    Container container = options.reserveMb < 0 ? null : Container.of(plan.job);
    memory =
        container == null
            ? null
            : new MemoryPlan(wantedMb, options.reserveMb, container, JvmFootprint.measure());
    bufferMb = memory == null ? wantedMb : memory.bufferMb;
  }

  public boolean isBufferCut() {
    return bufferMb < plan.sort.sortMb;
  }

  /** Must run as the task's user, whose credentials hold the key for encryption. */
  public NativeSettings.ForMap settings() throws IOException {
    JobConf job = plan.job;
    SortSettings sort = plan.sort;
    NativeSettings.ForMap settings = new NativeSettings.ForMap();
    plan.fill(settings, job.getNumReduceTasks(), bufferMb);
    settings.configuredBytes = (long) sort.sortMb << 20;
    settings.spillShare = sort.spillShare;
    settings.minSpills = Math.max(0, sort.minSpillsForCombine);
    settings.spillLimit = sort.spillLimit;
    settings.writeLimitBytes = job.getLong(WRITE_LIMIT, -1);
    // Hadoop creates the files by the file system's settings, and opens them up by the job's.
    boolean hidesFromShuffle = (FsPermission.getUMask(job).toShort() & SHUFFLE_MODE) != 0;
    int umask = FsPermission.getUMask(FileSystem.getLocal(job).getRaw().getConf()).toShort();
    settings.outputMode = hidesFromShuffle ? SHUFFLE_MODE : 0666 & ~umask;
    return settings;
  }
}
