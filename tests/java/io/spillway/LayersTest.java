package io.spillway;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** The folders are the layers, and each uses only itself and those before it. */
class LayersTest {
  private static final File PROJECT = new File(System.getProperty("spillway.test.project"));

  private static final List<String> RUST =
      List.of("base", "format", "task", "order", "spill", "collect", "shuffle", "bridge");
  private static final List<String> SHIM =
      List.of("bridge", "plan", "jobcode", "task", "map", "reduce");

  /** What the first group of {@code pattern} matches in a file. */
  private static List<String> found(File source, String pattern) throws IOException {
    String text = Files.readString(source.toPath());
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static Iterable<File> sourcesIn(File folder) {
    return FileUtils.listFiles(folder, new String[] {"rs", "java"}, true);
  }

  private static void assertLayered(File root, List<String> layers, String reference)
      throws IOException {
    assertThat(root.listFiles(File::isDirectory))
        .extracting(File::getName)
        .containsExactlyInAnyOrderElementsOf(layers);
    for (int depth = 0; depth < layers.size(); depth++) {
      for (File source : sourcesIn(new File(root, layers.get(depth)))) {
        assertThat(found(source, reference))
            .as("what %s uses", source)
            .isSubsetOf(layers.subList(0, depth + 1));
      }
    }
  }

  @Test
  void noRustFolderUsesOneBelowIt() throws IOException {
    File root = new File(PROJECT, "src");
    assertThat(root.list((folder, name) -> name.endsWith(".rs"))).containsExactly("lib.rs");
    // A braced list would hide its folders, so it is matched, and fails, as the empty name.
    assertLayered(root, RUST, "\\bcrate::(\\w*)");
    for (String layer : RUST) {
      assertThat(found(new File(root, layer + "/mod.rs"), "(super::)")).isEmpty();
      for (File source : sourcesIn(new File(root, layer))) {
        assertThat(found(source, "(super::super)")).as("%s", source).isEmpty();
        if (!layer.equals("bridge")) {
          assertThat(found(source, "\\b(jni)::")).as("%s", source).isEmpty();
        }
      }
    }
  }

  @Test
  void noPackageOfTheShimUsesOneBelowItOrTheTools() throws IOException {
    File root = new File(PROJECT, "java/io/spillway");
    // A name in quotes is a logger's.
    String reference = "(?<!\")\\bio\\.spillway\\.([a-z]\\w*)";
    assertLayered(root, SHIM, reference);
    for (File source : root.listFiles(File::isFile)) {
      assertThat(found(source, reference)).as("what %s uses", source).isSubsetOf(SHIM);
    }
  }
}
