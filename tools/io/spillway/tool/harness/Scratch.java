package io.spillway.tool.harness;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.fs.FileUtil;

/** A temporary folder that is removed with all in it. */
public final class Scratch implements AutoCloseable {
  public final File folder;

  public Scratch() throws IOException {
    this(new File(System.getProperty("java.io.tmpdir")));
  }

  public Scratch(File parent) throws IOException {
    folder = Files.createTempDirectory(parent.toPath(), "spillway").toFile().getAbsoluteFile();
  }

  public File file(String name) {
    return new File(folder, name);
  }

  @Override
  public void close() {
    FileUtil.fullyDelete(folder);
  }
}
