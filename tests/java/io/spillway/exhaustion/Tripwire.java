package io.spillway.exhaustion;

import java.util.concurrent.atomic.AtomicInteger;

/** Lets a shortage strike once: so many points after a phase has begun, on whatever thread. */
final class Tripwire {
  /** In the order in which a task first reaches them. */
  enum Phase {
    INIT,
    COLLECT,
    SPILL,
    FLUSH,
    MERGE,
    CLOSE
  }

  /** For the job's code, which Hadoop constructs. */
  static volatile Tripwire current;

  final Phase phase;
  final Shortage shortage;

  /** What the job's combiner throws once the shortage has struck, or null. */
  RuntimeException combinersOwn;

  /** What the job's combiner leaks for each key, once the shortage is due. */
  int leakBytes;

  private final int points;
  private final AtomicInteger passed = new AtomicInteger();
  private volatile boolean isArmed;

  /** With a null phase it never strikes. */
  Tripwire(Phase phase, int points, Shortage shortage) {
    this.phase = phase;
    this.points = points;
    this.shortage = shortage;
  }

  void enter(Phase entered) {
    if (entered == phase) {
      isArmed = true;
    }
  }

  /** Passes a point in what the collector calls, and says whether it is the one. */
  boolean trips() {
    // A worker's many points would leave none to the mapper.
    return phase != Phase.COLLECT && isTheOne();
  }

  private boolean isTheOne() {
    return isArmed && passed.getAndIncrement() == points;
  }

  boolean hasTripped() {
    return passed.get() > points;
  }

  /** A point at which the task calls the collector, in want or not. */
  void pass(Shortage.Step step) throws Exception {
    if (isTheOne()) {
      shortage.strike(step);
    } else {
      step.run();
    }
  }

  @Override
  public String toString() {
    return "point " + points + " of " + phase + ", " + shortage;
  }
}
