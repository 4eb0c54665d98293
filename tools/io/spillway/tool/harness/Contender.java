package io.spillway.tool.harness;

/** The collectors that get compared. */
public enum Contender {
  STOCK("Hadoop", "org.apache.hadoop.mapred.MapTask$MapOutputBuffer"),
  NATIVE_TASK(
      "NativeTask", "org.apache.hadoop.mapred.nativetask.NativeMapOutputCollectorDelegator"),
  SPILLWAY("Spillway", "io.spillway.SpillwayCollector");

  public final String label;
  public final String className;

  Contender(String label, String className) {
    this.label = label;
    this.className = className;
  }
}
