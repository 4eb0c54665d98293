package io.spillway.reduce;

import io.spillway.support.Outcome.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.ReflectionUtils;

/** One map's segment as a fetcher gets it: decrypted, and with the two lengths of its header. */
public final class Segment {
  private static final int CHECKSUM_BYTES = 4;

  final byte[] bytes;
  final long storedLength;
  final long rawLength;

  Segment(byte[] bytes, long storedLength, long rawLength) {
    this.bytes = bytes;
    this.storedLength = storedLength;
    this.rawLength = rawLength;
  }

  /** Compressed by Hadoop's own codec, if the job has one. */
  public static Segment of(JobConf job, List<Row> rows) throws IOException {
    DataOutputBuffer raw = new DataOutputBuffer();
    for (Row row : rows) {
      WritableUtils.writeVInt(raw, row.key().limit());
      WritableUtils.writeVInt(raw, row.value().limit());
      raw.write(row.key().array());
      raw.write(row.value().array());
    }
    raw.writeShort(-1);
    return ofRaw(job, Arrays.copyOf(raw.getData(), raw.getLength()));
  }

  /** Its lengths and checksum are right, whatever {@code raw} holds. */
  static Segment ofRaw(JobConf job, byte[] raw) throws IOException {
    if (!job.getCompressMapOutput()) {
      return sealed(raw, raw.length);
    }
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out =
        ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            .createOutputStream(packed)) {
      // Hadoop writes the end marker by itself, which shapes a block codec's last block.
      int marker = Math.max(0, raw.length - 2);
      out.write(raw, 0, marker);
      out.write(raw, marker, raw.length - marker);
    }
    return sealed(packed.toByteArray(), raw.length);
  }

  /** Appends the checksum. */
  static Segment sealed(byte[] body, long rawLength) {
    CRC32 checksum = new CRC32();
    checksum.update(body);
    ByteBuffer bytes = ByteBuffer.allocate(body.length + CHECKSUM_BYTES);
    bytes.put(body).putInt((int) checksum.getValue());
    return new Segment(bytes.array(), bytes.limit(), rawLength);
  }

  /** A record of an IntWritable and a BytesWritable, of which about half compresses away. */
  static Row row(int key, int valueBytes, Random random) {
    byte[] noise = new byte[valueBytes / 2];
    random.nextBytes(noise);
    byte[] value = ByteBuffer.allocate(4 + valueBytes).putInt(valueBytes).put(noise).array();
    return new Row(0, ByteBuffer.allocate(4).putInt(0, key), ByteBuffer.wrap(value));
  }

  /** Such records, in order, with keys that are not negative. */
  static List<Row> rows(int count, int valueBytes, Random random) {
    int[] keys = random.ints(count, 0, Integer.MAX_VALUE).sorted().toArray();
    return Arrays.stream(keys).mapToObj(key -> row(key, valueBytes, random)).toList();
  }

  /** All but the checksum. */
  byte[] body() {
    return Arrays.copyOf(bytes, bytes.length - CHECKSUM_BYTES);
  }
}
