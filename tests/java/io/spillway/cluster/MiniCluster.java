package io.spillway.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** HDFS and YARN on loopback, with real containers and the physical memory check really on. */
final class MiniCluster implements AutoCloseable {
  final FileSystem files;

  private final MiniDFSCluster hdfs;
  private final MiniMRYarnCluster yarn;

  MiniCluster() throws IOException {
    Configuration settings = new Configuration();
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

  /** Selects Spillway, which must be shipped with the job, and spends no time on polling. */
  JobConf settings() {
    JobConf job = new JobConf(yarn.getConfig());
    job.set("mapreduce.job.map.output.collector.class", "io.spillway.SpillwayCollector");
    job.setBoolean("spillway.fallback", false);
    job.setMaxMapAttempts(1);
    job.setSpeculativeExecution(false);
    job.setInt("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", 100);
    job.setInt("mapreduce.client.completion.pollinterval", 100);
    job.setInt("mapreduce.client.progressmonitor.pollinterval", 100);
    job.set("yarn.app.mapreduce.am.command-opts", "-Xmx1024m -XX:TieredStopAtLevel=1");
    return job;
  }

  /** Spillway's lines in the logs of one job's containers, or with null, of all. */
  List<String> logLines(JobID job) throws IOException {
    String application = job == null ? "" : job.toString().replace("job", "application");
    List<String> lines = new ArrayList<>();
    for (String folder :
        yarn.getNodeManager(0).getConfig().getStrings(YarnConfiguration.NM_LOG_DIRS)) {
      for (File log : FileUtils.listFiles(new File(folder), null, true)) {
        if (log.getName().equals("syslog") && log.getPath().contains(application)) {
          FileUtils.readLines(log, StandardCharsets.UTF_8).stream()
              .filter(line -> line.contains("] io.spillway"))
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
