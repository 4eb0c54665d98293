package io.spillway.tool.harness;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.Random;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.security.TokenCache;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.Progress;
import org.apache.hadoop.util.ReflectionUtils;

/** Hadoop's own map task around a collector, with no mapper: the caller brings the records. */
public final class Harness {
  public final JobConf job;
  public final Task.TaskReporter reporter;
  public final Progress sortPhase = new Progress();

  private final MapTask task;
  private final File folder;

  /** Works on a copy of {@code settings}. Files go under {@code folder}, unless those say where. */
  public Harness(JobConf settings, File folder, int attempt) throws IOException {
    this.folder = folder;
    job = new JobConf(settings);
    if (!job.get(MRConfig.LOCAL_DIR, "").startsWith(folder.getPath())) {
      job.set(MRConfig.LOCAL_DIR, folder.getPath());
    }
    TaskAttemptID id = new TaskAttemptID("harness", 1, TaskType.MAP, 0, attempt);
    job.set(MRJobConfig.TASK_ATTEMPT_ID, id.toString());
    task =
        new MapTask("", id, 0, null, 1) {
          @Override
          public Progress getSortPhase() {
            return Harness.this.sortPhase;
          }
        };
    task.setConf(job);
    reporter = reporterOf(task);
    // A real task has done both of these before its collector starts.
    FileSystem.getLocal(job);
    provideSpillKey(job);
  }

  /** Makes and initializes a collector as MapTask does. */
  @SuppressWarnings("unchecked") // The configuration has only the class's name.
  public <K, V> MapOutputCollector<K, V> open(Contender contender)
      throws IOException, ClassNotFoundException {
    MapOutputCollector<K, V> collector =
        (MapOutputCollector<K, V>)
            ReflectionUtils.newInstance(job.getClassByName(contender.className), job);
    collector.init(new MapOutputCollector.Context(task, job, reporter));
    return collector;
  }

  public long counter(Enum<?> name) {
    return reporter.getCounter(name).getValue();
  }

  public MapOutputFiles output() throws IOException {
    return new MapOutputFiles(job, folder);
  }

  /** The records are made up, so the key is no secret: a reducer in another JVM gets the same. */
  static void provideSpillKey(JobConf job) throws IOException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    if (job.getBoolean(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA, false)) {
      byte[] key =
          new byte[job.getInt(MRJobConfig.MR_ENCRYPTED_INTERMEDIATE_DATA_KEY_SIZE_BITS, 128) / 8];
      byte[] known = TokenCache.getEncryptedSpillKey(user.getCredentials());
      if (known != null && known.length == key.length) {
        return;
      }
      new Random(1).nextBytes(key);
      Credentials credentials = new Credentials();
      TokenCache.setEncryptedSpillKey(key, credentials);
      user.addCredentials(credentials);
    }
  }

  /** The constructor is public only in later releases. */
  static Task.TaskReporter reporterOf(Task task) throws IOException {
    try {
      Constructor<Task.TaskReporter> constructor =
          Task.TaskReporter.class.getDeclaredConstructor(
              Task.class, Progress.class, TaskUmbilicalProtocol.class);
      constructor.setAccessible(true);
      Progress progress = new Progress();
      progress.addPhase("map");
      return constructor.newInstance(task, progress, null);
    } catch (ReflectiveOperationException failure) {
      throw new IOException("cannot make a TaskReporter on this Hadoop", failure);
    }
  }
}
