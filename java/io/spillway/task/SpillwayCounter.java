package io.spillway.task;

import io.spillway.plan.Fallback;
import java.lang.reflect.Method;
import org.apache.hadoop.mapred.Counters;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.Task;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.slf4j.LoggerFactory;

/** Spillway's counters. Each means something as a sum over a job's tasks. */
public enum SpillwayCounter {
  NATIVE_TASKS,
  NATIVE_REDUCES,
  BUFFER_CUT_TASKS,
  SPILLS,
  WAIT_MILLIS,
  FALLBACK_REQUESTED,
  FALLBACK_UNLOADABLE;

  public static final String GROUP = "Spillway";

  /** For Hadoop's counters that count against the limit, ours, and some of other tasks. */
  private static final int HEADROOM = 30;

  /**
   * Whether the job's own counters leave room under its limit. Ours are added only when those are
   * known, at the task's end.
   */
  public static boolean haveRoomIn(Task task) {
    int own = 0;
    try {
      Method counters = Task.class.getDeclaredMethod("getCounters");
      counters.setAccessible(true);
      for (Counters.Group group : (Counters) counters.invoke(task)) {
        own += group.getName().startsWith("org.apache.hadoop.mapreduce.") ? 0 : group.size();
      }
    } catch (ReflectiveOperationException unknown) {
      own = Limits.getCountersMax();
    }
    boolean haveRoom = own + HEADROOM <= Limits.getCountersMax();
    if (!haveRoom) {
      LoggerFactory.getLogger(SpillwayCounter.class)
          .info("Spillway adds no counters, since the task's own are near the job's limit");
    }
    return haveRoom;
  }

  public static SpillwayCounter of(Fallback fallback) {
    return fallback.isRequested ? FALLBACK_REQUESTED : FALLBACK_UNLOADABLE;
  }

  /** A counter that stays zero is never created. */
  public void add(Reporter reporter, long amount) {
    if (amount > 0) {
      reporter.incrCounter(GROUP, name(), amount);
    }
  }
}
