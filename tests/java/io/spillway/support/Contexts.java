package io.spillway.support;

import io.spillway.tool.harness.Harness;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapred.TaskUmbilicalProtocol;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.util.Progress;

/** For tests that call {@code init} themselves. */
public final class Contexts {
  private Contexts() {}

  /** A task that talks to {@code master}, which may be null, as it would once it runs. */
  public static MapOutputCollector.Context of(Harness harness, TaskUmbilicalProtocol master) {
    TaskAttemptID id = TaskAttemptID.forName(harness.job.get(MRJobConfig.TASK_ATTEMPT_ID));
    MapTask task =
        new MapTask("", id, 0, null, 1) {
          {
            umbilical = master;
          }

          @Override
          public Progress getSortPhase() {
            return harness.sortPhase;
          }
        };
    task.setConf(harness.job);
    return new MapOutputCollector.Context(task, harness.job, harness.reporter);
  }
}
