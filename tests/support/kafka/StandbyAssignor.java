import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.coordinator.group.api.assignor.*;

/** A broker-side assignor that gives each topic whole to one member, and keeps the rest spare. */
public class StandbyAssignor implements ConsumerGroupPartitionAssignor {
    private record Share(Map<Uuid, Set<Integer>> partitions) implements MemberAssignment {}

    @Override
    public String name() {
        return "standby";
    }

    @Override
    public GroupAssignment assign(GroupSpec group, SubscribedTopicDescriber topics) {
        var shares = new HashMap<String, MemberAssignment>();
        var given = new TreeSet<Uuid>();
        for (var member : new TreeSet<>(group.memberIds())) {
            var share = new HashMap<Uuid, Set<Integer>>();
            for (var topic : group.memberSubscription(member).subscribedTopicIds()) {
                var all = IntStream.range(0, topics.numPartitions(topic)).boxed();
                if (given.add(topic)) share.put(topic, all.collect(Collectors.toSet()));
            }
            shares.put(member, new Share(share));
        }
        return new GroupAssignment(shares);
    }
}
