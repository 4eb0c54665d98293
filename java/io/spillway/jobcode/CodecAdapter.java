package io.spillway.jobcode;

import io.spillway.bridge.Upcalls;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.CompressionOutputStream;
import org.apache.hadoop.io.compress.Compressor;

/**
 * Compresses with the job's codec, in the calls that {@code IFile.Writer} makes. The library uses
 * one thread for a file with such a codec, so this needs no lock.
 */
final class CodecAdapter implements Upcalls.Codec {
  /** Block codecs give a larger write a framing of its own, which not all of them get right. */
  private static final int WRITE_BYTES = 16 << 10;

  private final CompressionCodec codec;

  CodecAdapter(CompressionCodec codec) {
    this.codec = codec;
  }

  @Override
  public Upcalls.Compressor compressor() throws IOException {
    return new Segment(codec);
  }

  /**
   * An abandoned stream may still write, from a finalizer or a thread of its own. So a segment
   * shares no buffer with another, and only a finished one gives its compressor back.
   */
  private static final class Segment implements Upcalls.Compressor {
    private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
    private final Compressor compressor;
    private final CompressionOutputStream stream;

    Segment(CompressionCodec codec) throws IOException {
      compressor = CodecPool.getCompressor(codec);
      compressor.reset();
      stream = codec.createOutputStream(packed, compressor);
    }

    @Override
    public byte[] compress(ByteBuffer raw, boolean last) throws IOException {
      byte[] piece = new byte[Math.min(raw.remaining(), WRITE_BYTES)];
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
      }
      synchronized (packed) {
        byte[] ready = packed.toByteArray();
        packed.reset();
        return ready;
      }
    }
  }
}
