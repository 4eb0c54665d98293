package io.spillway.map;

import io.spillway.bridge.NativeCollector;
import io.spillway.bridge.NativeSettings;
import io.spillway.bridge.Summary;
import io.spillway.jobcode.CombinerAdapter;
import io.spillway.jobcode.JobCode;
import io.spillway.plan.BufferPlan;
import io.spillway.plan.JobPlan;
import io.spillway.plan.MapPlan;
import io.spillway.plan.Options;
import io.spillway.task.Watchdog;
import java.io.IOException;
import org.apache.hadoop.mapred.MapOutputCollector;

/**
 * Runs a task on the library. {@code collect} and {@code flush} take turns; {@code close} needs no
 * turn, so that it can cancel them.
 */
public final class OffHeapCollector<K, V> implements MapOutputCollector<K, V> {
  private final JobPlan<K, V> plan;
  private final Options options;
  private final Class<K> keyClass;
  private final Class<V> valueClass;
  private final int partitions;
  private final CollectLock lock = new CollectLock();

  private MapReport report;
  private NativeCollector collector;
  private MapStager<K, V> stager;
  private Watchdog watchdog;
  private boolean isFlushed;

  public OffHeapCollector(JobPlan<K, V> plan, Options options) {
    this.plan = plan;
    this.options = options;
    keyClass = plan.key.type;
    valueClass = plan.value.type;
    partitions = plan.job.getNumReduceTasks();
  }

  @Override
  public synchronized void init(Context context) throws IOException, ClassNotFoundException {
    BufferPlan buffer = new BufferPlan(plan, options);
    report = new MapReport(context, plan, buffer);
    NativeSettings.ForMap settings = MapPlan.settings(plan, buffer.megabytes);
    MapHost host = new MapHost(context, settings.writeLimitBytes);
    JobCode code = new JobCode(plan, settings);
    CombinerAdapter<K, V> combiner = CombinerAdapter.of(context, plan, code.lock);
    settings.host = host;
    settings.mapHost = host;
    settings.combiner = combiner;
    collector = new NativeCollector(settings);
    try {
      host.workers.workFor(collector);
      stager = new MapStager<>(plan, collector, settings.poolBytes, report, code.tracer);
      watchdog =
          new Watchdog(
              this, context.getReporter(), collector, host.workers, stager, code.lock, combiner);
      watchdog.start();
      report.started();
    } catch (Throwable failure) {
      collector.close();
      throw failure;
    }
  }

  @Override
  public void collect(K key, V value, int partition) throws IOException {
    if (key.getClass() != keyClass
        || value.getClass() != valueClass
        || partition < 0
        || partition >= partitions) {
      throw rejection(key, value, partition);
    }
    lock.lock();
    try {
      collector.throwIfFailed();
      stager.collect(key, value, partition);
    } finally {
      lock.unlock();
    }
  }

  @Override
  public synchronized void flush() throws IOException {
    if (isFlushed) {
      return;
    }
    Summary summary;
    lock.lock();
    try {
      collector.throwIfFailed();
      stager.shipAll();
      summary = collector.finish();
    } finally {
      lock.unlock();
      // After a failed flush MapTask may never call close.
      close();
    }
    report.finished(summary);
    isFlushed = true;
  }

  @Override
  public void close() {
    watchdog.release();
  }

  /** In the words of Hadoop's collector. */
  private IOException rejection(K key, V value, int partition) {
    if (key.getClass() != keyClass) {
      return mismatch("key", keyClass, key);
    }
    if (value.getClass() != valueClass) {
      return mismatch("value", valueClass, value);
    }
    return new IOException("Illegal partition for " + key + " (" + partition + ")");
  }

  private static IOException mismatch(String part, Class<?> expected, Object received) {
    return new IOException(
        "Type mismatch in "
            + part
            + " from map: expected "
            + expected.getName()
            + ", received "
            + received.getClass().getName());
  }
}
