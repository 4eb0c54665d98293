package io.spillway.jobcode;

import io.spillway.plan.JobPlan.RecordPart;
import java.io.DataOutputStream;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.serializer.Serializer;

/** Serializes keys, or values. Hadoop's own commonest classes skip the stream. */
final class PartWriter<T> {
  private final RecordStager<?, ?> stager;
  private final Serializer<T> serializer;

  /** The class, if WritableSerialization has it, and otherwise null. */
  private final Class<?> writable;

  PartWriter(RecordPart<T> part, RecordStager<?, ?> stager, DataOutputStream stream)
      throws IOException {
    this.stager = stager;
    writable = part.isPlainWritable() ? part.type : null;
    serializer = part.serialization.getSerializer(part.type);
    serializer.open(stream);
  }

  void close() throws IOException {
    serializer.close();
  }

  void write(T part) throws IOException {
    if (writable == Text.class) {
      Text text = (Text) part;
      stager.writeLength(text.getLength());
      stager.write(text.getBytes(), 0, text.getLength());
    } else if (writable == LongWritable.class) {
      stager.writeLong(((LongWritable) part).get());
    } else if (writable == IntWritable.class) {
      stager.writeInt(((IntWritable) part).get());
    } else if (writable == BytesWritable.class) {
      BytesWritable bytes = (BytesWritable) part;
      stager.writeInt(bytes.getLength());
      stager.write(bytes.getBytes(), 0, bytes.getLength());
    } else {
      serializer.serialize(part);
    }
  }
}
