package io.spillway.task;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;

/**
 * Compresses with the job's codec, in the calls that {@code IFile.Writer} makes. The library uses
 * one thread for a file with such a codec, so this needs no turn.
 */
final class CodecAdapter {
  /** Block codecs give a larger write a framing of its own, which not all of them get right. */
  private static final int WRITE_BYTES = 16 << 10;

  private final CompressionCodec codec;
  private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
  private final byte[] piece = new byte[WRITE_BYTES];
  private Compressor compressor;
  private CompressionOutputStream stream;

  CodecAdapter(CompressionCodec codec) {
    this.codec = codec;
  }

  synchronized byte[] compress(ByteBuffer raw, boolean first, boolean last) throws IOException {
    packed.reset();
    if (first) {
      // A segment may have been abandoned with the last compressor.
      CodecPool.returnCompressor(compressor);
      compressor = CodecPool.getCompressor(codec);
      compressor.reset();
      stream = codec.createOutputStream(packed, compressor);
    }
    while (raw.hasRemaining()) {
      int length = Math.min(raw.remaining(), piece.length);
      raw.get(piece, 0, length);
      stream.write(piece, 0, length);
    }
    if (last) {
      stream.flush();
      stream.finish();
      stream.resetState();
      CodecPool.returnCompressor(compressor);
      compressor = null;
      stream = null;
    }
    return packed.toByteArray();
  }
}
