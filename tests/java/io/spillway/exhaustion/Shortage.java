package io.spillway.exhaustion;

import java.util.Random;

/** A way for the JVM to run out of something. */
interface Shortage {
  /** A call into the collector, or a piece of the job's code. */
  interface Step {
    void run() throws Exception;
  }

  /** Draws how severe the next shortage is. */
  void prepare(Random random);

  /** Runs the step in want, and throws what it throws. */
  void strike(Step step) throws Exception;

  /** Ends a shortage that outlasts its step. Allocates nothing. */
  void relieve();
}
