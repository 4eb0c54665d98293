package io.spillway.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskCompletionEvent;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.util.GenericOptionsParser;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** HDFS and YARN on loopback, with real containers and the physical memory check really on. */
final class MiniCluster implements AutoCloseable {
  static final String JAR = System.getProperty("spillway.test.jar");

  /** For JVMs that are over before the optimizing compiler would have paid for itself. */
  private static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  final FileSystem files;

  private final MiniDFSCluster hdfs;
  private final MiniMRYarnCluster yarn;

  static {
    // Avro makes only the classes that it is told of, and the history server reads these. It
    // answers for a job whose master has gone.
    System.setProperty(
        "org.apache.avro.SERIALIZABLE_PACKAGES", "org.apache.hadoop.mapreduce.jobhistory");
  }

  MiniCluster(Configuration settings) throws IOException {
    assertThatThrownBy(() -> Class.forName("io.spillway.SpillwayCollector"))
        .isInstanceOf(ClassNotFoundException.class);
    hdfs = new MiniDFSCluster.Builder(settings).numDataNodes(1).build();
    files = hdfs.getFileSystem();
    settings.set("fs.defaultFS", files.getUri().toString());
    settings.set("yarn.app.mapreduce.am.staging-dir", "/staging");
    settings.setBoolean("mapreduce.minicluster.control-resource-monitoring", true);
    settings.setBoolean(YarnConfiguration.YARN_MINICLUSTER_CONTROL_RESOURCE_MONITORING, true);
    settings.setBoolean(YarnConfiguration.NM_PMEM_CHECK_ENABLED, true);
    settings.setBoolean(YarnConfiguration.NM_VMEM_CHECK_ENABLED, false);
    settings.setBoolean(YarnConfiguration.NM_MEMORY_RESOURCE_ENFORCED, false);
    settings.setInt(YarnConfiguration.NM_CONTAINER_MON_INTERVAL_MS, 250);
    settings.setInt(YarnConfiguration.YARN_MINICLUSTER_NM_PMEM_MB, 8192);
    settings.setInt(YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB, 32);
    settings.setInt(YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS, 100);
    settings.setFloat(YarnConfiguration.NM_MAX_PER_DISK_UTILIZATION_PERCENTAGE, 100);
    settings.setFloat("yarn.scheduler.capacity.maximum-am-resource-percent", 0.6f);
    yarn = new MiniMRYarnCluster("spillway", 1);
    yarn.init(settings);
    yarn.start();
  }

  /**
   * Selects both halves of Spillway, which must be shipped with the job, and spends no time on
   * polling.
   */
  JobConf settings() {
    JobConf job = new JobConf(yarn.getConfig());
    job.set("mapreduce.job.map.output.collector.class", "io.spillway.SpillwayCollector");
    job.set("mapreduce.job.reduce.shuffle.consumer.plugin.class", "io.spillway.SpillwayShuffle");
    job.setBoolean("spillway.fallback", false);
    job.setMaxMapAttempts(1);
    job.setMaxReduceAttempts(1);
    job.setSpeculativeExecution(false);
    job.setInt("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", 100);
    job.setInt("mapreduce.client.completion.pollinterval", 100);
    job.setInt("mapreduce.client.progressmonitor.pollinterval", 100);
    job.setInt("mapreduce.task.progress-report.interval", 200);
    // Reducers start up while the maps run.
    job.setFloat("mapreduce.job.reduce.slowstart.completedmaps", 0);
    job.set("yarn.app.mapreduce.am.command-opts", "-Xmx1024m " + QUICK_START);
    job.set("mapreduce.map.java.opts", QUICK_START);
    job.set("mapreduce.reduce.java.opts", QUICK_START);
    return job;
  }

  Job jobWith(String... genericOptions) throws IOException {
    JobConf settings = settings();
    new GenericOptionsParser(settings, genericOptions);
    return Job.getInstance(settings);
  }

  /** Runs a job that has to succeed, with every reducer on Spillway. */
  void run(Job job) throws Exception {
    if (!job.waitForCompletion(false)) {
      List<String> causes = new ArrayList<>(List.of(job.getStatus().getFailureInfo()));
      for (TaskCompletionEvent event : job.getTaskCompletionEvents(0, 10)) {
        causes.addAll(List.of(job.getTaskDiagnostics(event.getTaskAttemptId())));
      }
      throw new AssertionError(String.join("\n", causes));
    }
    assertThat(counter(job, "NATIVE_REDUCES")).isEqualTo(job.getNumReduceTasks());
  }

  static long counter(Job job, String name) throws IOException {
    return job.getCounters().findCounter("Spillway", name).getValue();
  }

  String read(String path) throws IOException {
    try (InputStream in = files.open(new Path(path))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  Path write(String path, String text) throws IOException {
    try (OutputStream out = files.create(new Path(path))) {
      out.write(text.getBytes(UTF_8));
    }
    return new Path(path);
  }

  List<String> collectorLines(Job job) throws IOException {
    return logLines(job, "] io.spillway.SpillwayCollector");
  }

  List<String> shuffleLines(Job job) throws IOException {
    return logLines(job, "] io.spillway.SpillwayShuffle");
  }

  /** The lines with this text in the logs of a job's containers. */
  List<String> logLines(Job job, String text) throws IOException {
    String application = job.getJobID().toString().replace("job", "application");
    List<String> lines = new ArrayList<>();
    for (String folder :
        yarn.getNodeManager(0).getConfig().getStrings(YarnConfiguration.NM_LOG_DIRS)) {
      for (File log : FileUtils.listFiles(new File(folder), null, true)) {
        // A reducer logs its shuffle to a file of its own.
        if (log.getName().startsWith("syslog") && log.getPath().contains(application)) {
          FileUtils.readLines(log, UTF_8).stream()
              .filter(line -> line.contains(text))
              .forEach(lines::add);
        }
      }
    }
    return lines;
  }

  @Override
  public void close() {
    yarn.stop();
    hdfs.shutdown();
  }
}
