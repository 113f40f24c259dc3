import java.io.IOException;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.listener.BatchMessageListener;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ContainerProperties;

/** Spring Kafka's listener container, which runs at most one thread for each partition. */
final class Driver {
    public static void main(String[] arguments) throws IOException {
        Job job = new Job(arguments[0]);
        Work work = new Work(job, new Board(job));
        BatchMessageListener<byte[], byte[]> listener =
                records -> records.forEach(record -> work.handle(record.value()));

        var properties = new ContainerProperties(job.text("topic"));
        properties.setMessageListener(listener);
        // Commits only what the listener has returned from, once a second, as the others do.
        properties.setAckMode(ContainerProperties.AckMode.TIME);
        properties.setAckTime(1000);
        properties.setSyncCommits(false);

        var consumers = new DefaultKafkaConsumerFactory<byte[], byte[]>(job.consumerProperties());
        var container = new ConcurrentMessageListenerContainer<>(consumers, properties);
        container.setConcurrency(job.number("consumers"));
        container.start();
        Runtime.getRuntime().addShutdownHook(new Thread(container::stop));
    }
}
