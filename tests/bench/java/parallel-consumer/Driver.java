import io.confluent.parallelconsumer.ParallelConsumer;
import io.confluent.parallelconsumer.ParallelConsumerOptions;
import io.confluent.parallelconsumer.ParallelConsumerOptions.CommitMode;
import io.confluent.parallelconsumer.ParallelConsumerOptions.ProcessingOrder;
import io.confluent.parallelconsumer.ParallelStreamProcessor;
import io.confluent.parallelconsumer.reactor.ReactorProcessor;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Confluent Parallel Consumer, ordered by key. */
final class Driver {
    public static void main(String[] arguments) throws IOException {
        Job job = new Job(arguments[0]);
        Board board = new Board(job);
        var consumer = job.text("handler").equals("async") ? async(job, board) : pooled(job, board);
        Runtime.getRuntime().addShutdownHook(new Thread(consumer::closeDontDrainFirst));
    }

    private static ParallelConsumerOptions<byte[], byte[]> options(Job job) {
        return ParallelConsumerOptions.<byte[], byte[]>builder()
                .consumer(new KafkaConsumer<>(job.consumerProperties()))
                .ordering(ProcessingOrder.KEY)
                .maxConcurrency(job.number("concurrency"))
                .messageBufferSize(job.number("window"))
                .batchSize(job.number("batch"))
                .commitMode(CommitMode.PERIODIC_CONSUMER_ASYNCHRONOUS)
                .commitInterval(Duration.ofSeconds(1))
                .build();
    }

    private static ParallelConsumer<byte[], byte[]> pooled(Job job, Board board) {
        Work work = new Work(job, board);
        var processor = ParallelStreamProcessor.createEosStreamProcessor(options(job));
        processor.subscribe(List.of(job.text("topic")));
        processor.poll(records -> records.forEach(record -> work.handle(record.value())));
        return processor;
    }

    private static ParallelConsumer<byte[], byte[]> async(Job job, Board board) {
        Duration delay = Duration.ofNanos(1000L * job.number("amount"));
        // The handler does not block, so it needs no hop to the default elastic scheduler.
        var processor = new ReactorProcessor<>(options(job), Schedulers::immediate);
        processor.subscribe(List.of(job.text("topic")));
        processor.react(record -> {
            board.start();
            return Mono.delay(delay).doOnNext(tick -> board.finish(record.value()));
        });
        return processor;
    }
}
