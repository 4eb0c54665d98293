package io.spillway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.spillway.task.SpillwayCounter;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual and the build script. */
class ProjectTest {
  private static final File PROJECT = new File(System.getProperty("spillway.test.project"));

  @Test
  void everySettingAndCounterIsInTheManual() throws Exception {
    Set<String> names = new TreeSet<>();
    for (File source :
        FileUtils.listFiles(new File(PROJECT, "java"), new String[] {"java"}, true)) {
      Pattern.compile("\"(spillway\\.[a-z.]+)\"")
          .matcher(Files.readString(source.toPath()))
          .results()
          .forEach(match -> names.add(match.group(1)));
    }
    assertThat(names).contains("spillway.fallback");
    assertThat(SpillwayCounter.values().length).isLessThanOrEqualTo(7);
    for (SpillwayCounter counter : SpillwayCounter.values()) {
      names.add(counter.name());
    }
    String manual = Files.readString(new File(PROJECT, "docs/configuration.md").toPath());
    assertThat(names).allMatch(name -> manual.contains("| `" + name + "` |"));
  }

  @Test
  void gradlewInstallsOnlyTheArchiveThatItExpects(@TempDir File home) throws Exception {
    ByteArrayOutputStream archive = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(archive)) {
      zip.putNextEntry(new ZipEntry("gradle-9.3.1/bin/gradle"));
      zip.write("echo ran with \"$3\"".getBytes(UTF_8));
    }
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, archive.size());
          archive.writeTo(exchange.getResponseBody());
          exchange.close();
        });
    server.start();
    try {
      // A micromamba that fails sends the script to the archive.
      assertThat(
              Files.writeString(new File(home, "micromamba").toPath(), "#!/bin/sh\nexit 1")
                  .toFile()
                  .setExecutable(true))
          .isTrue();
      ProcessBuilder script =
          new ProcessBuilder(new File(PROJECT, "gradlew").getPath(), "two words")
              .redirectErrorStream(true);
      script.environment().put("PATH", home + File.pathSeparator + System.getenv("PATH"));
      script.environment().put("GRADLE_USER_HOME", home.getPath());
      script.environment().put("no_proxy", "*");
      script
          .environment()
          .put(
              "SPILLWAY_GRADLE_URL",
              "http://localhost:" + server.getAddress().getPort() + "/gradle.zip");
      assertThat(new String(script.start().getInputStream().readAllBytes(), UTF_8))
          .contains("does not have the SHA-256")
          .doesNotContain("ran with");
      script
          .environment()
          .put("SPILLWAY_GRADLE_SHA256", DigestUtils.sha256Hex(archive.toByteArray()));
      assertThat(new String(script.start().getInputStream().readAllBytes(), UTF_8))
          .endsWith("ran with two words\n");
      assertThat(new File(home, "spillway").list()).containsExactly("gradle-9.3.1");
    } finally {
      server.stop(0);
    }
  }
}
