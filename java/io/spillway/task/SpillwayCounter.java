package io.spillway.task;

import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.counters.LimitExceededException;
import org.slf4j.LoggerFactory;

/** Spillway's counters. Each means something as a sum over a job's tasks. */
public enum SpillwayCounter {
  NATIVE_TASKS,
  BUFFER_CUT_TASKS,
  SPILLS,
  WAIT_MILLIS,
  FALLBACK_REQUESTED,
  FALLBACK_UNLOADABLE;

  public static final String GROUP = "Spillway";

  /** A counter that stays zero is never created, since a job may have only so many. */
  public void add(Reporter reporter, long amount) {
    try {
      if (amount > 0) {
        reporter.incrCounter(GROUP, name(), amount);
      }
    } catch (LimitExceededException tooMany) {
      LoggerFactory.getLogger(SpillwayCounter.class).warn("Cannot count {}", this, tooMany);
    }
  }
}
