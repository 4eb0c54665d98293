package org.apache.hadoop.mapreduce.task.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.tool.harness.MapOutputFiles;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.IFile;
import org.apache.hadoop.mapred.IndexRecord;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TaskAttemptID;
import org.apache.hadoop.mapreduce.CryptoUtils;
import org.apache.hadoop.mapreduce.TaskType;

/** Fetches a segment as a reducer does, with classes that are private to this package. */
public final class ReducerSide {
  private static final TaskAttemptID ID = new TaskAttemptID("test", 1, TaskType.REDUCE, 0, 0);
  private static final ShuffleClientMetrics METRICS =
      ShuffleClientMetrics.create(ID, new JobConf());

  private final JobConf job;
  private final MapOutputFiles output;
  private final byte[] file;

  public ReducerSide(JobConf job, MapOutputFiles output) throws IOException {
    this.job = job;
    this.output = output;
    file = Files.readAllBytes(output.data.toPath());
  }

  public void readInMemory(int partition, MapOutputFiles.Visitor visitor) throws IOException {
    IndexRecord segment = output.index.getIndex(partition);
    int length = (int) segment.rawLength - CryptoUtils.cryptoPadding(job);
    var fetched = new InMemoryMapOutput<>(job, ID, null, length, output.codec, true);
    fetch(segment, fetched);
    MapOutputFiles.readAll(
        new InMemoryReader<>(null, ID, fetched.getMemory(), 0, length, job), visitor);
  }

  public void readOnDisk(int partition, MapOutputFiles.Visitor visitor) throws IOException {
    IndexRecord segment = output.index.getIndex(partition);
    FileSystem disk = FileSystem.getLocal(job).getRaw();
    Path path = new Path(new File(output.data.getParentFile(), "fetched").toURI());
    fetch(segment, new OnDiskMapOutput<>(ID, null, segment.partLength, job, 0, true, disk, path));
    Path copy = OnDiskMapOutput.getTempPath(path, 0);
    long length = disk.getFileStatus(copy).getLen() - CryptoUtils.cryptoPadding(job);
    MapOutputFiles.readAll(
        new IFile.Reader<>(
            job, CryptoUtils.wrapIfNecessary(job, disk.open(copy)), length, output.codec, null),
        visitor);
    disk.delete(copy, false);
  }

  private void fetch(IndexRecord segment, MapOutput<?, ?> destination) throws IOException {
    int start = (int) segment.startOffset;
    InputStream wire =
        new ByteArrayInputStream(Arrays.copyOfRange(file, start, start + (int) segment.partLength));
    int padding = CryptoUtils.cryptoPadding(job);
    InputStream plain = CryptoUtils.wrapIfNecessary(job, wire, segment.partLength);
    destination.shuffle(
        null,
        plain,
        segment.partLength - padding,
        segment.rawLength - padding,
        METRICS,
        Reporter.NULL);
    assertThat(wire.available()).as("bytes left on the connection").isZero();
  }
}
