package io.spillway.cluster;

import static io.spillway.cluster.WordCount.assertCountsWords;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.security.KeyPair;
import java.security.cert.X509Certificate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.security.ssl.KeyStoreTestUtil;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node serves map outputs with SSL to all jobs or to none, so this has its own cluster. */
@Tag("cluster")
class SslShuffleTest {
  private static final String PASSWORD = "password";

  private static Configuration sslSettings(File folder) throws Exception {
    String keys = new File(folder, "keys.jks").getPath();
    String trusted = new File(folder, "trusted.jks").getPath();
    KeyPair pair = KeyStoreTestUtil.generateKeyPair("RSA");
    X509Certificate certificate =
        KeyStoreTestUtil.generateCertificate("CN=localhost", pair, 1, "SHA256withRSA");
    KeyStoreTestUtil.createKeyStore(keys, PASSWORD, "node", pair.getPrivate(), certificate);
    KeyStoreTestUtil.createTrustStore(trusted, PASSWORD, "node", certificate);

    Configuration settings = new Configuration();
    settings.setBoolean("mapreduce.shuffle.ssl.enabled", true);
    // Machines differ in what they call their loopback address.
    settings.set("hadoop.ssl.hostname.verifier", "ALLOW_ALL");
    // Without these files, Hadoop takes the stores from the settings below.
    settings.set("hadoop.ssl.server.conf", "absent.xml");
    settings.set("hadoop.ssl.client.conf", "absent.xml");
    settings.set("ssl.server.keystore.location", keys);
    settings.set("ssl.server.keystore.password", PASSWORD);
    settings.set("ssl.client.truststore.location", trusted);
    settings.set("ssl.client.truststore.password", PASSWORD);
    return settings;
  }

  @Test
  void aCompressedEncryptedWordCount(@TempDir File folder) throws Exception {
    try (MiniCluster cluster = new MiniCluster(sslSettings(folder))) {
      Job job =
          cluster.jobWith(
              "-libjars",
              MiniCluster.JAR,
              "-Dmapreduce.map.output.compress=true",
              "-Dmapreduce.job.encrypted-intermediate-data=true",
              // Fetchers log their addresses only at this level.
              "-Dmapreduce.reduce.log.level=DEBUG");
      assertCountsWords(cluster, job, "/secured", 1);
      assertThat(cluster.collectorLines(job))
          .anyMatch(line -> line.contains("codec native zlib, encryption AES"));
      assertThat(cluster.shuffleLines(job))
          .anyMatch(line -> line.contains("codec native zlib, encryption AES"));
      assertThat(cluster.logLines(job, "MapOutput URL for"))
          .isNotEmpty()
          .allMatch(line -> line.contains("https://"));
    }
  }
}
