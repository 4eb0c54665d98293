package io.spillway.support;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Hadoop's tests would pass on its own collector too, so each class must be seen to use ours. */
public final class EveryTaskRanNatively implements BeforeAllCallback, AfterAllCallback {
  static {
    // Some of those classes empty this folder, so each JVM needs its own.
    String shared = System.getProperty("test.build.data");
    System.setProperty("test.build.data", shared + "-" + ProcessHandle.current().pid());
  }

  private Log log;

  @Override
  public void beforeAll(ExtensionContext context) {
    log = new Log();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    log.close();
    assertThat(log.lines)
        .anyMatch(line -> line.contains("peak native memory"))
        .noneMatch(line -> line.contains("Hadoop's collector"))
        .noneMatch(line -> line.contains("Hadoop's shuffle"));
  }
}
