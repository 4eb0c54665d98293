package io.spillway.tool.bench;

import io.spillway.plan.Options;
import io.spillway.tool.harness.Contender;
import io.spillway.tool.harness.Harness;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapOutputCollector;
import org.apache.hadoop.mapreduce.MRConfig;
import org.apache.hadoop.mapreduce.MRJobConfig;

/** The records and the settings of one map task, or of one reducer and its maps. */
public final class Workload {
  final String name;
  final long records;
  final Records source;

  /** How many maps a timed reducer fetches from, or 0 if it is a map task that is timed. */
  int maps;

  private final int partitions;
  private final Map<String, String> settings = new LinkedHashMap<>();
  private Consumer<JobConf> adjustment = job -> {};
  private int threads = 1;

  Workload(String name, long records, int partitions, Records source) {
    this.name = name;
    this.records = records;
    this.partitions = partitions;
    this.source = source;
  }

  Workload with(String setting, Object value) {
    settings.put(setting, value instanceof Class ? ((Class<?>) value).getName() : value.toString());
    return this;
  }

  Workload with(Consumer<JobConf> change) {
    adjustment = change;
    return this;
  }

  Workload withCodec(String codec) {
    return with(MRJobConfig.MAP_OUTPUT_COMPRESS, true)
        .with(MRJobConfig.MAP_OUTPUT_COMPRESS_CODEC, "org.apache.hadoop.io.compress." + codec);
  }

  Workload withThreads(int count) {
    threads = count;
    return this;
  }

  /** The same kind of records and the same settings, for one reducer. */
  Workload reduced(String newName, int timesTheRecords, int fromMaps) {
    Workload reduced = new Workload(newName, records * timesTheRecords, 1, source);
    reduced.settings.putAll(settings);
    reduced.adjustment = adjustment;
    reduced.maps = fromMaps;
    return reduced;
  }

  /** A copy of {@code site} for this workload, off YARN and with no fallback to hide a failure. */
  public JobConf configure(JobConf site) {
    JobConf job = new JobConf(site);
    job.setBoolean(Options.FALLBACK, false);
    job.set(MRConfig.FRAMEWORK_NAME, MRConfig.LOCAL_FRAMEWORK_NAME);
    job.setNumReduceTasks(partitions);
    job.set(MRJobConfig.MAP_OUTPUT_KEY_CLASS, source.keyClass);
    job.set(MRJobConfig.MAP_OUTPUT_VALUE_CLASS, source.valueClass);
    settings.forEach(job::set);
    adjustment.accept(job);
    return job;
  }

  /** Each of {@code overrides} is NAME=VALUE. */
  JobConf configure(JobConf site, List<String> overrides) {
    JobConf job = configure(site);
    for (String override : overrides) {
      String[] setting = override.split("=", 2);
      job.set(setting[0], setting[1]);
    }
    return job;
  }

  /** Does all that should not be timed. */
  public Prepared prepare(Harness harness, long count) throws IOException {
    List<Records.Emitter> emitters = new ArrayList<>();
    for (int thread = 0; thread < threads; thread++) {
      emitters.add(source.maker.make(thread + 1, harness.job.getNumReduceTasks()));
    }
    return contender -> {
      MapOutputCollector<Object, Object> collector = harness.open(contender);
      List<FutureTask<Void>> others = new ArrayList<>();
      for (Records.Emitter emitter : emitters.subList(1, threads)) {
        FutureTask<Void> other = new FutureTask<>(() -> emit(emitter, collector, count / threads));
        others.add(other);
        new Thread(other).start();
      }
      emit(emitters.get(0), collector, count / threads);
      for (FutureTask<Void> other : others) {
        other.get();
      }
      collector.flush();
      collector.close();
    };
  }

  /** A task that is ready to run. */
  public interface Prepared {
    /** From the collector's construction to the end of its {@code close}. */
    void runOn(Contender contender)
        throws IOException, InterruptedException, ClassNotFoundException, ExecutionException;
  }

  private static Void emit(
      Records.Emitter emitter, MapOutputCollector<Object, Object> collector, long count)
      throws IOException, InterruptedException {
    for (long number = 0; number < count; number++) {
      emitter.emit(collector, number);
    }
    return null;
  }
}
