package io.spillway.support;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapred.MapTask;

/**
 * Feeds Hadoop's collector so that each spill ends before the next record comes. Otherwise where
 * its bufferfuls end would depend on a race between two threads.
 */
final class PacedStock implements MapOutputCollector<Object, Object> {
  private static final Field SPILL_LOCK = field("spillLock");
  private static final Field SPILL_DONE = field("spillDone");
  private static final Field SPILL_IN_PROGRESS = field("spillInProgress");
  private static final Field NUM_SPILLS = field("numSpills");

  private final MapOutputCollector<Object, Object> stock;
  private final Lock spillLock;
  private final Condition spillDone;

  /** Leaves files with the permissions that they are created with. */
  public static final class NoChmod extends LocalFileSystem {
    public NoChmod() {
      super(
          new RawLocalFileSystem() {
            @Override
            public void setPermission(Path path, FsPermission permission) {}
          });
    }
  }

  PacedStock(MapOutputCollector<Object, Object> stock) {
    this.stock = stock;
    spillLock = (Lock) read(SPILL_LOCK);
    spillDone = (Condition) read(SPILL_DONE);
  }

  /** Without libhadoop, Hadoop forks a chmod for each file, which is most of a small job's time. */
  static JobConf withoutChmod(JobConf job) {
    return Jobs.with(job, "fs.file.impl", NoChmod.class, "fs.file.impl.disable.cache", true);
  }

  int spills() {
    return (Integer) read(NUM_SPILLS);
  }

  @Override
  public void init(Context context) throws IOException, ClassNotFoundException {
    stock.init(context);
  }

  @Override
  public void collect(Object key, Object value, int partition)
      throws IOException, InterruptedException {
    stock.collect(key, value, partition);
    spillLock.lock();
    try {
      while ((Boolean) read(SPILL_IN_PROGRESS)) {
        spillDone.await();
      }
    } finally {
      spillLock.unlock();
    }
  }

  @Override
  public void flush() throws IOException, InterruptedException, ClassNotFoundException {
    stock.flush();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    stock.close();
  }

  private Object read(Field field) {
    try {
      return field.get(stock);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError("cannot read " + field, impossible);
    }
  }

  private static Field field(String name) {
    try {
      Field field = MapTask.MapOutputBuffer.class.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException missing) {
      throw new LinkageError("this Hadoop's collector has no " + name, missing);
    }
  }
}
