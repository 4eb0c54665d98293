package io.spillway.jobcode;

import io.spillway.bridge.NativeHandle;
import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.Arrays;
import org.apache.hadoop.security.UserGroupInformation;

/** Daemon threads with the class loader and user of the thread that made this. Started lazily. */
public final class Workers {
  private final ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final UserGroupInformation user;

  /** Replaced and never changed, so that stopping them takes no heap. */
  private volatile Thread[] threads = new Thread[0];

  private volatile NativeHandle handle;
  private volatile Throwable failure;

  public Workers() throws IOException {
    user = UserGroupInformation.getCurrentUser();
  }

  public void workFor(NativeHandle owner) {
    handle = owner;
  }

  public synchronized void start() {
    Thread[] more = Arrays.copyOf(threads, threads.length + 1);
    Thread worker = new Worker();
    more[threads.length] = worker;
    threads = more;
    worker.start();
  }

  /** Whoever waits for work that a thread could not begin must fail, and not hang. */
  public void throwIfOneFailed() throws IOException {
    if (failure != null) {
      throw new IOException("a worker could not run", failure);
    }
  }

  /** Interrupts the job's code, if another thread is running any. */
  public void interrupt() {
    for (Thread thread : threads) {
      if (thread != Thread.currentThread()) {
        thread.interrupt();
      }
    }
  }

  /** Says whether all threads have ended. */
  public boolean awaitEnd(long millisEach) throws InterruptedException {
    for (Thread thread : threads) {
      thread.join(millisEach);
      if (thread.isAlive()) {
        return false;
      }
    }
    return true;
  }

  private final class Worker extends Thread {
    Worker() {
      super("Spillway worker");
      setDaemon(true);
      setContextClassLoader(classLoader);
    }

    @Override
    public void run() {
      try {
        user.doAs(
            new PrivilegedAction<Void>() {
              @Override
              public Void run() {
                handle.work();
                return null;
              }
            });
      } catch (Throwable thrown) {
        failure = thrown;
      }
    }
  }
}
