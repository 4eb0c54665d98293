package io.spillway.bridge;

/**
 * What the library is to do. It reads these fields by name; {@code src/settings.rs} explains them.
 */
public final class NativeSettings {
  public long partitions;
  public long poolBytes;
  public double spillShare;
  public long mergeFactor;
  public long indexCacheBytes;
  public boolean parallel;

  /** A name from {@code src/key/named.rs}, or empty for the job's comparator. */
  public String layout = "";

  public boolean hasCombiner;

  /** One of zlib, gzip, zstd, snappy, lz4 and java, or empty for none. */
  public String codec = "";

  /** The level for the first three codecs, and the reader's buffer size for the next two. */
  public long codecParameter;

  public long plainSpillBytes;

  /** Empty for no encryption. */
  public String cipherSuite = "";

  public byte[] cipherKey;
  public long outputMode;
  public long writeLimitBytes;
}
