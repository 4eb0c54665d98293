package io.spillway.reduce;

import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.security.UserGroupInformation;

/** Runs Hadoop's loop over its fetchers, which only waits, so that the task's thread is free. */
final class Fetching extends Thread {
  private final UserGroupInformation user = UserGroupInformation.getCurrentUser();
  private final PrivilegedExceptionAction<?> loop;
  private final Semaphore wakeUp;
  private volatile boolean hasEnded;
  private volatile Throwable failure;

  /** It adds a permit to {@code wakeUp} at its end. */
  Fetching(PrivilegedExceptionAction<?> loop, Semaphore wakeUp) throws IOException {
    super("Spillway fetching");
    setDaemon(true);
    this.loop = loop;
    this.wakeUp = wakeUp;
  }

  @Override
  public void run() {
    try {
      user.doAs(loop);
    } catch (Throwable thrown) {
      failure = thrown;
    }
    hasEnded = true;
    wakeUp.release();
  }

  /** Throws what the loop threw. */
  boolean hasSucceeded() throws IOException {
    if (!hasEnded) {
      return false;
    }
    if (failure instanceof IOException) {
      throw (IOException) failure;
    }
    if (failure != null) {
      throw new IOException("error in shuffle", failure);
    }
    return true;
  }
}
