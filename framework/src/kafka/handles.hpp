#pragma once

#include <librdkafka/rdkafka.h>

#include <memory>
#include <span>

#include "core/control.hpp"

namespace penstock::kafka {

template <auto destroy>
struct Destroyer {
    void operator()(auto* handle) const { destroy(handle); }
};

template <typename Handle, auto destroy>
using Owned = std::unique_ptr<Handle, Destroyer<destroy>>;

/// Leaving a group takes a deadline, which destroying does not: see `Consumer::close`.
inline void destroy_client(rd_kafka_t* client) {
    rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

/// A client must outlive every other handle that was made from it.
using Client = Owned<rd_kafka_t, destroy_client>;
using Conf = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Error = Owned<rd_kafka_error_t, rd_kafka_error_destroy>;
using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using Metadata = Owned<const rd_kafka_metadata_t, rd_kafka_metadata_destroy>;
using PartitionList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;

inline std::span<rd_kafka_topic_partition_t> entries(const rd_kafka_topic_partition_list_t& list) {
    return {list.elems, static_cast<std::size_t>(list.cnt)};
}

inline PartitionList new_list(std::size_t capacity) {
    return PartitionList{rd_kafka_topic_partition_list_new(static_cast<int>(capacity))};
}

inline rd_kafka_topic_partition_t& add(const PartitionList& list, const core::TopicPartition& id) {
    return *rd_kafka_topic_partition_list_add(list.get(), id.topic.c_str(), id.partition);
}

inline PartitionList list_of(std::span<const core::TopicPartition> ids) {
    auto list = new_list(ids.size());
    for (const auto& id : ids) add(list, id);
    return list;
}

/// Something that a queue wakes.
class Listener {
public:
    virtual void notify() = 0;

protected:
    ~Listener() = default;
};

/// A queue that wakes a listener for as long as this handle lives. The queue itself may live on.
class WatchedQueue {
public:
    WatchedQueue(rd_kafka_queue_t* queue, Listener& listener) : queue_{queue} {
        // This runs whenever the queue stops being empty, on one of the client's threads and under
        // the queue's lock, so the listener may only set a flag and signal.
        const auto notify = [](rd_kafka_t*, void* opaque) {
            static_cast<Listener*>(opaque)->notify();
        };
        rd_kafka_queue_cb_event_enable(queue, notify, &listener);
    }
    ~WatchedQueue() { rd_kafka_queue_cb_event_enable(get(), nullptr, nullptr); }

    [[nodiscard]] rd_kafka_queue_t* get() const { return queue_.get(); }
    [[nodiscard]] Event poll() const { return Event{rd_kafka_queue_poll(get(), 0)}; }

private:
    Queue queue_;
};

}  // namespace penstock::kafka
