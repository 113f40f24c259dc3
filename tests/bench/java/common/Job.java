import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** What one run is to do: a file of {@code name=value} lines, written by the harness. */
final class Job {
    private static final String CONSUMER = "consumer.";

    private final Map<String, String> values = new HashMap<>();

    Job(String path) throws IOException {
        for (String line : Files.readAllLines(Path.of(path))) {
            String[] parts = line.split("=", 2);
            values.put(parts[0], parts[1]);
        }
    }

    String text(String name) {
        return values.get(name);
    }

    int number(String name) {
        return Integer.parseInt(text(name));
    }

    Map<String, Object> consumerProperties() {
        Map<String, Object> properties = new HashMap<>();
        properties.put("bootstrap.servers", text("brokers"));
        properties.put("group.id", text("group"));
        properties.put("auto.offset.reset", "earliest");
        properties.put("enable.auto.commit", "false");
        properties.put("key.deserializer", ByteArrayDeserializer.class);
        properties.put("value.deserializer", ByteArrayDeserializer.class);
        values.forEach((name, value) -> {
            if (name.startsWith(CONSUMER)) properties.put(name.substring(CONSUMER.length()), value);
        });
        return properties;
    }
}
