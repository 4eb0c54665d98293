package io.spillway.task;

import io.spillway.bridge.NativeWork;
import java.io.IOException;
import java.security.PrivilegedAction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import org.apache.hadoop.security.UserGroupInformation;

/** Daemon threads with the class loader and user of the thread that made this. Started lazily. */
final class Workers {
  private final ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final UserGroupInformation user;
  private final List<Thread> threads = new ArrayList<>();
  private ExecutorService executor;
  private boolean isStopped;

  Workers() throws IOException {
    user = UserGroupInformation.getCurrentUser();
  }

  synchronized void start(NativeWork work) {
    if (isStopped) {
      throw new IllegalStateException("the collector was closed");
    }
    if (executor == null) {
      executor = Executors.newCachedThreadPool(new Factory());
    }
    executor.execute(new Assignment(work));
  }

  /** Interrupts the job's code, if a worker is running any. */
  synchronized void stop() {
    isStopped = true;
    if (executor != null) {
      executor.shutdownNow();
    }
  }

  /** Says whether all threads have ended. */
  boolean awaitStop(long millisEach) throws InterruptedException {
    List<Thread> started;
    synchronized (threads) {
      started = new ArrayList<>(threads);
    }
    for (Thread thread : started) {
      thread.join(millisEach);
      if (thread.isAlive()) {
        return false;
      }
    }
    return true;
  }

  private final class Factory implements ThreadFactory {
    @Override
    public Thread newThread(Runnable runnable) {
      Thread thread = new Thread(runnable, "Spillway worker");
      thread.setDaemon(true);
      thread.setContextClassLoader(classLoader);
      synchronized (threads) {
        threads.add(thread);
      }
      return thread;
    }
  }

  private final class Assignment implements Runnable {
    private final NativeWork work;

    Assignment(NativeWork work) {
      this.work = work;
    }

    @Override
    public void run() {
      try {
        user.doAs(
            new PrivilegedAction<Void>() {
              @Override
              public Void run() {
                work.run();
                return null;
              }
            });
      } finally {
        work.discard();
      }
    }
  }
}
