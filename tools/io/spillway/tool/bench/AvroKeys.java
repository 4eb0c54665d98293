package io.spillway.tool.bench;

import org.apache.avro.Schema;
import org.apache.avro.hadoop.io.AvroKeyComparator;
import org.apache.avro.hadoop.io.AvroSerialization;
import org.apache.avro.mapred.AvroKey;
import org.apache.hadoop.mapred.JobConf;

/** The one workload that needs avro-mapred, apart so that the others load without it. */
final class AvroKeys {
  private AvroKeys() {}

  static void configure(JobConf job) {
    Schema schema = Schema.create(Schema.Type.STRING);
    AvroSerialization.addToConfiguration(job);
    AvroSerialization.setKeyWriterSchema(job, schema);
    AvroSerialization.setKeyReaderSchema(job, schema);
    job.setOutputKeyComparatorClass(AvroKeyComparator.class);
  }

  static Records.KeyMaker strings() {
    AvroKey<String> key = new AvroKey<>();
    return dice -> {
      key.datum(Long.toString(dice.nextLong(), 36));
      return key;
    };
  }
}
