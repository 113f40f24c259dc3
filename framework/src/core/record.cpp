#include "core/record.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <span>

namespace penstock::core {
namespace {

/// Points `bytes` at a copy of itself at `space`, and moves `space` past it. Null stays null.
void relocate(penstock_bytes& bytes, char*& space) {
    if (bytes.data == nullptr) return;
    std::memcpy(space, bytes.data, bytes.size);
    bytes.data = space;
    space += bytes.size;
}

}  // namespace

Record& Record::copy_of(const Incoming& incoming) {
    const penstock_record& view = incoming.view;
    const std::span headers{view.headers, view.header_count};
    std::size_t after_value = view.key.size;
    for (const auto& header : headers) after_value += header.name.size + header.value.size;
    const std::size_t up_to_value = headers.size_bytes() + view.value.size;

    void* block = ::operator new(sizeof(Record) + up_to_value + std::max(after_value, padding));
    auto* record = new (block) Record{view};
    record->position = incoming.position;
    record->leader_epoch = incoming.leader_epoch;
    record->attempt = 1;
    record->bytes = static_cast<std::uint32_t>(up_to_value + after_value);

    const std::span copies{reinterpret_cast<penstock_header*>(record + 1), headers.size()};
    std::uninitialized_copy(headers.begin(), headers.end(), copies.begin());
    record->headers = copies.data();
    auto* space = reinterpret_cast<char*>(copies.data() + copies.size());
    relocate(record->value, space);
    relocate(record->key, space);
    for (auto& header : copies) {
        relocate(header.name, space);
        relocate(header.value, space);
    }
    return *record;
}

void Record::destroy(Record& record) {
    record.~Record();
    ::operator delete(&record);
}

bool abandoned(const penstock_record& record) {
    return static_cast<const Record&>(record).abandoned.load(std::memory_order_relaxed);
}

}  // namespace penstock::core
