package io.spillway.exhaustion;

import java.util.Random;

/** Runs a step a few frames above the end of its thread's stack. */
final class StackShortage implements Shortage {
  private int spareFrames;
  private Throwable thrown;

  /** From too few for any call to enough for most, with every magnitude as likely. */
  @Override
  public void prepare(Random random) {
    spareFrames = (int) Math.pow(2, 9 * random.nextDouble());
  }

  @Override
  public void strike(Step step) throws Exception {
    thrown = null;
    dive(step);
    if (thrown instanceof Error error) {
      throw error;
    }
    if (thrown instanceof Exception exception) {
      throw exception;
    }
  }

  /** Returns how many more frames must return before the step runs. */
  @SuppressWarnings("InfiniteRecursion") // The overflow is what finds the end.
  private int dive(Step step) {
    int toGo;
    try {
      toGo = dive(step);
    } catch (StackOverflowError bottom) {
      toGo = spareFrames;
    }
    if (toGo == 0) {
      try {
        step.run();
      } catch (Throwable failure) {
        thrown = failure;
      }
    }
    return toGo - 1;
  }

  @Override
  public void relieve() {}

  @Override
  public String toString() {
    return spareFrames + " frames to spare";
  }
}
