package example;

import static example.Calls.setting;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.InvalidProtocolBufferException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import windfall.api.redpacket.v1.PacketGrabbed;

/** The red packet service's events from now on. A lasting consumer would subscribe with a group instead. */
final class Events implements AutoCloseable {
  private final KafkaConsumer<String, byte[]> kafka = new KafkaConsumer<>(
      Map.of("bootstrap.servers", setting("WINDFALL_KAFKA", "127.0.0.1:19092")),
      new StringDeserializer(),
      new ByteArrayDeserializer());

  Events() {
    var topic = setting("WINDFALL_NAMESPACE", "windfall") + ".redpacket";
    var partitions = kafka.partitionsFor(topic).stream()
        .map(each -> new TopicPartition(topic, each.partition()))
        .toList();
    kafka.assign(partitions);
    kafka.endOffsets(partitions).forEach(kafka::seek);
  }

  /** Reads until a packet has this many grabs, or for a minute. */
  List<PacketGrabbed> grabsOf(String packetId, int count) throws InvalidProtocolBufferException {
    var grabs = new HashMap<String, PacketGrabbed>(); // by ce_id, as an event may come twice
    var end = Instant.now().plusSeconds(60);
    while (grabs.size() < count && Instant.now().isBefore(end)) {
      for (var record : kafka.poll(Duration.ofSeconds(1))) {
        if (header(record, "ce_type").equals(PacketGrabbed.getDescriptor().getFullName())) {
          var grab = PacketGrabbed.parseFrom(record.value());
          if (grab.getPacketId().equals(packetId)) {
            grabs.put(header(record, "ce_id"), grab);
          }
        }
      }
    }
    return List.copyOf(grabs.values());
  }

  private static String header(ConsumerRecord<?, ?> record, String name) {
    return new String(record.headers().lastHeader(name).value(), UTF_8);
  }

  @Override
  public void close() {
    kafka.close();
  }
}
