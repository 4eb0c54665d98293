package io.spillway.support;

import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.hadoop.io.compress.CompressionInputStream;
import org.apache.hadoop.io.compress.Decompressor;
import org.apache.hadoop.io.compress.DefaultCodec;

/** Reads zstd in place of Hadoop's ZStandardCodec, which needs libhadoop. */
public final class ZstdJniCodec extends DefaultCodec {
  @Override
  public CompressionInputStream createInputStream(InputStream packed, Decompressor unused)
      throws IOException {
    InputStream raw = new ZstdInputStream(packed);
    return new CompressionInputStream(packed) {
      @Override
      public int read() throws IOException {
        return raw.read();
      }

      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        return raw.read(bytes, offset, length);
      }

      @Override
      public void resetState() {}
    };
  }
}
