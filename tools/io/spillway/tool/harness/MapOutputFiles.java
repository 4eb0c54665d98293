package io.spillway.tool.harness;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataInputBuffer;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.SpillRecord;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.util.ReflectionUtils;

/** A finished {@code file.out} and its index, read with Hadoop's own classes. */
public final class MapOutputFiles {
  public final File data;
  public final File indexFile;
  public final SpillRecord index;

  /** Null if the output is not compressed. */
  public final CompressionCodec codec;

  private final JobConf job;

  /** Sees each record of a partition in turn. */
  public interface Visitor {
    void visit(DataInputBuffer key, DataInputBuffer value) throws IOException;
  }

  MapOutputFiles(JobConf job, File folder) throws IOException {
    this.job = job;
    // Collectors do not agree on the folders in between.
    try (Stream<java.nio.file.Path> files = Files.walk(folder.toPath())) {
      data =
          files
              .filter(file -> file.endsWith("file.out"))
              .findAny()
              .orElseThrow(() -> new FileNotFoundException("no file.out in " + folder))
              .toFile();
    }
    indexFile = new File(data.getPath() + ".index");
    index = new SpillRecord(new Path(indexFile.toURI()), job);
    codec =
        job.getCompressMapOutput()
            ? ReflectionUtils.newInstance(job.getMapOutputCompressorClass(DefaultCodec.class), job)
            : null;
  }

  public void read(int partition, Visitor visitor) throws IOException {
    IndexRecord segment = index.getIndex(partition);
    try (FSDataInputStream file = FileSystem.getLocal(job).getRaw().open(new Path(data.toURI()))) {
      file.seek(segment.startOffset);
      long length = segment.partLength - CryptoUtils.cryptoPadding(job);
      readAll(
          new IFile.Reader<>(job, CryptoUtils.wrapIfNecessary(job, file), length, codec, null),
          visitor);
    }
  }

  /** Closing the reader is what makes it check the whole checksum. */
  public static void readAll(IFile.Reader<?, ?> reader, Visitor visitor) throws IOException {
    DataInputBuffer key = new DataInputBuffer();
    DataInputBuffer value = new DataInputBuffer();
    while (reader.nextRawKey(key)) {
      reader.nextRawValue(value);
      visitor.visit(key, value);
    }
    reader.close();
  }
}
