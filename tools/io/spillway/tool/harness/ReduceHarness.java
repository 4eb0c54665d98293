package io.spillway.tool.harness;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalDirAllocator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MROutputFiles;
import org.apache.hadoop.mapred.MapOutputFile;
import org.apache.hadoop.mapred.MapTaskCompletionEventsUpdate;
import org.apache.hadoop.mapred.RawKeyValueIterator;
import org.apache.hadoop.mapred.ReduceTask;
import org.apache.hadoop.mapred.ShuffleConsumerPlugin;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskCompletionEvent;
import org.apache.hadoop.mapred.TaskStatus;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskCounter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/**
 * Hadoop's own reduce task around a shuffle, which fetches map outputs as the local runner does.
 */
public final class ReduceHarness {
  public final JobConf job;
  public final Task.TaskReporter reporter;

  private final ReduceTask task;
  private final Map<TaskAttemptID, MapOutputFile> maps = new LinkedHashMap<>();

  /** Works on a copy of {@code settings}, with its files under {@code folder}. */
  public ReduceHarness(
      JobConf settings, File folder, List<File> mapOutputs, int partition, int attempt)
      throws IOException {
    job = new JobConf(settings);
    job.set(MRConfig.LOCAL_DIR, folder.getPath());
    job.setNumMapTasks(mapOutputs.size());
    TaskAttemptID id = new TaskAttemptID("harness", 1, TaskType.REDUCE, partition, attempt);
    job.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
    task = new ReduceTask("", id, partition, mapOutputs.size(), 1);
    task.setConf(job);
    reporter = Harness.reporterOf(task);
    for (File output : mapOutputs) {
      maps.put(
          new TaskAttemptID("harness", 1, TaskType.MAP, maps.size(), 0),
          new MROutputFiles() {
            @Override
            public Path getOutputFile() {
              return new Path(output.getAbsolutePath());
            }
          });
    }
    // A real task has done both of these before its shuffle starts.
    FileSystem.getLocal(job);
    Harness.provideSpillKey(job);
  }

  /** From the shuffle's construction, through every record, to the end of its {@code close}. */
  public void drain(String className, MapOutputFiles.Visitor visitor)
      throws IOException, InterruptedException, ClassNotFoundException {
    ShuffleConsumerPlugin<?, ?> shuffle = open(className);
    RawKeyValueIterator records = shuffle.run();
    try {
      while (records.next()) {
        visitor.visit(records.getKey(), records.getValue());
      }
    } finally {
      shuffle.close();
    }
  }

  /** Makes and initializes a shuffle as ReduceTask does. */
  @SuppressWarnings("unchecked") // The configuration has only the class's name.
  public <K, V> ShuffleConsumerPlugin<K, V> open(String className)
      throws IOException, ClassNotFoundException {
    ShuffleConsumerPlugin<K, V> shuffle =
        (ShuffleConsumerPlugin<K, V>)
            ReflectionUtils.newInstance(job.getClassByName(className), job);
    shuffle.init(context());
    return shuffle;
  }

  public <K, V> ShuffleConsumerPlugin.Context<K, V> context() throws IOException {
    CompressionCodec codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
    return new ShuffleConsumerPlugin.Context<>(
        task.getTaskID(),
        job,
        FileSystem.getLocal(job),
        silentMaster(),
        new LocalDirAllocator(MRConfig.LOCAL_DIR),
        reporter,
        codec,
        null,
        null,
        reporter.getCounter(TaskCounter.SPILLED_RECORDS),
        reporter.getCounter(TaskCounter.COMBINE_INPUT_RECORDS),
        reporter.getCounter(TaskCounter.SHUFFLED_MAPS),
        reporter.getCounter(TaskCounter.REDUCE_SHUFFLE_BYTES),
        reporter.getCounter(TaskCounter.FAILED_SHUFFLE),
        reporter.getCounter(TaskCounter.MERGED_MAP_OUTPUTS),
        status(),
        new Progress(),
        new Progress(),
        task,
        task.getMapOutputFile(),
        maps);
  }

  public long counter(Enum<?> name) {
    return reporter.getCounter(name).getValue();
  }

  private TaskStatus status() throws IOException {
    try {
      Field status = Task.class.getDeclaredField("taskStatus");
      status.setAccessible(true);
      return (TaskStatus) status.get(task);
    } catch (ReflectiveOperationException failure) {
      throw new IOException("cannot find a task's status on this Hadoop", failure);
    }
  }

  /** It has no news, and is content with every report. */
  private static TaskUmbilicalProtocol silentMaster() {
    return (TaskUmbilicalProtocol)
        Proxy.newProxyInstance(
            Task.class.getClassLoader(),
            new Class<?>[] {TaskUmbilicalProtocol.class},
            (proxy, method, arguments) -> {
              Class<?> type = method.getReturnType();
              if (type == MapTaskCompletionEventsUpdate.class) {
                return new MapTaskCompletionEventsUpdate(new TaskCompletionEvent[0], false);
              }
              if (type == boolean.class || type == void.class) {
                return true;
              }
              // Hadoop 3 answers a report with an object.
              Object feedback = type.getConstructor().newInstance();
              type.getMethod("setTaskFound", boolean.class).invoke(feedback, true);
              return feedback;
            });
  }
}
