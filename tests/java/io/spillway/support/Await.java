package io.spillway.support;

import java.util.concurrent.Callable;

/** Waits for another thread. JUnit's timeout ends a wait that never would. */
public final class Await {
  private Await() {}

  public static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(1);
    }
  }
}
