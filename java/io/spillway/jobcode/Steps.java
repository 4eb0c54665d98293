package io.spillway.jobcode;

/** Something that runs the job's code record by record, too often to report progress each time. */
public interface Steps {
  /** Changes while it gets anywhere. Read without a lock: a stale value only delays a report. */
  long steps();
}
