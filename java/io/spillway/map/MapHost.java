package io.spillway.map;

import io.spillway.bridge.Upcalls;
import io.spillway.plan.MapPlan;
import io.spillway.task.TaskHost;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;

/** A map task's files, and its write limit. */
final class MapHost extends TaskHost implements Upcalls.MapHost {
  private final Task task;
  private final MapOutputFile paths;
  private final long writeLimit;
  private long charged;

  MapHost(MapOutputCollector.Context context, long writeLimit) throws IOException {
    super(context.getJobConf(), context.getReporter(), context.getMapTask().getSortPhase());
    this.writeLimit = writeLimit;
    task = context.getMapTask();
    paths = task.getMapOutputFile();
  }

  @Override
  public String spillPath(int number, long size) throws IOException {
    return pathFor(
        size,
        new Allocator() {
          @Override
          public Path allocate(long asked) throws IOException {
            return paths.getSpillFileForWrite(number, asked);
          }
        });
  }

  @Override
  public String outputPath(long size) throws IOException {
    return pathFor(
        size,
        new Allocator() {
          @Override
          public Path allocate(long asked) throws IOException {
            return paths.getOutputFileForWrite(asked);
          }
        });
  }

  /** Always beside the data, where the local job runner looks for it. */
  @Override
  public String indexPath(String outputPath) {
    File data = new File(outputPath);
    String name = paths.getOutputIndexFileForWriteInVolume(new Path(data.toURI())).getName();
    return new File(data.getParentFile(), name).getPath();
  }

  /** Hadoop checks a write limit against the statistics, so under one they get only the charges. */
  @Override
  public void report(long bytesRead, long bytesWritten, float outputDone) throws IOException {
    super.report(bytesRead, writeLimit < 0 ? bytesWritten : 0, outputDone);
  }

  @Override
  public synchronized void charge(long bytes) throws IOException {
    fileStatistics.incrementBytesWritten(bytes);
    charged += bytes;
    if (charged > writeLimit) {
      IOException failure =
          new IOException(
              "too much written to the local file system: "
                  + charged
                  + " bytes, and "
                  + MapPlan.WRITE_LIMIT
                  + " is "
                  + writeLimit);
      failJob(failure);
      throw failure;
    }
  }

  /** As Hadoop's own check does, which comes only every few seconds. No retry could pass. */
  private void failJob(IOException failure) {
    try {
      Method report =
          Task.class.getDeclaredMethod(
              "reportFatalError",
              TaskAttemptID.class,
              Throwable.class,
              String.class,
              boolean.class);
      report.setAccessible(true);
      report.invoke(task, task.getTaskID(), failure, failure.getMessage(), true);
    } catch (ReflectiveOperationException unable) {
      failure.addSuppressed(unable);
    }
  }
}
