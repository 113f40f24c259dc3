// An ordinary Java consumer, as a team would have before it moves to Penstock.
//
//   java Member.java FILE.properties TOPIC   prints "PARTITION OFFSET" for each record, until its
//                                            standard input closes
//   java Member.java                         prints every default of the Java consumer

import java.io.FileInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

public class Member {
    public static void main(String[] arguments) throws Exception {
        if (arguments.length == 0) {
            new TreeMap<>(ConsumerConfig.configDef().defaultValues())
                .forEach((name, value) -> System.out.println(name + " = " + value));
            return;
        }
        var properties = new Properties();
        try (var file = new FileInputStream(arguments[0])) {
            properties.load(file);
        }
        var input = new Thread(Member::awaitEndOfInput);
        input.setDaemon(true);
        input.start();
        var bytes = new ByteArrayDeserializer();
        try (var consumer = new KafkaConsumer<>(properties, bytes, bytes)) {
            consumer.subscribe(List.of(arguments[1]));
            while (input.isAlive()) {
                for (var record : consumer.poll(Duration.ofMillis(100))) {
                    System.out.println(record.partition() + " " + record.offset());
                }
            }
        }
    }

    private static void awaitEndOfInput() {
        try {
            System.in.readAllBytes();
        } catch (IOException closed) {
            // An end all the same.
        }
    }
}
