#include "changes.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include <tuple>
#include <utility>

namespace postgres {
namespace {

using Form = Field::Form;

/// A key, and its topic and partition where a tombstone reaches no further than those.
using Owner = std::tuple<std::string_view, std::string_view, std::int32_t>;

Owner owner_of(const penstock::Record& record, const Table& table) {
    Owner owner{record.key(), {}, 0};
    for (const Field& field : table.tombstone_fields) {
        if (field.column->source == Source::Topic) std::get<1>(owner) = record.topic();
        if (field.column->source == Source::Partition) std::get<2>(owner) = record.partition();
    }
    return owner;
}

}  // namespace

void Changes::read(const penstock::Batch& batch, const Table& table) {
    deleted.reset(table.tombstone_fields.size());
    absl::flat_hash_map<Owner, std::size_t> last_tombstones;
    for (std::size_t i = 0; i < batch.size(); ++i) {
        if (batch[i].has_value()) continue;
        if (!batch[i].has_key()) throw penstock::Undecodable{"a tombstone with no key"};
        if (table.tombstone_fields.empty()) {
            throw penstock::Undecodable{"a tombstone, but no column takes `key` to find its row"};
        }
        add(deleted, batch[i], table.tombstone_fields);
        last_tombstones[owner_of(batch[i], table)] = i;
    }

    written.reset(table.fields.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
        if (!batch[i].has_value()) continue;
        add(written, batch[i], table.fields);
        if (last_tombstones.empty() || !batch[i].has_key()) continue;
        const auto tombstone = last_tombstones.find(owner_of(batch[i], table));
        if (tombstone != last_tombstones.end() && tombstone->second > i) written.drop_last_row();
    }
}

void Changes::add(Rows& rows, const penstock::Record& record, std::span<const Field> fields) {
    bool parsed = false;
    for (const Field& field : fields) {
        if (field.column->source == Source::Pointer && !std::exchange(parsed, true)) {
            document_.parse(record);
        }
        const std::string_view text = text_of(record, field);
        if (!penstock::is_null(text)) {
            rows.add(field.form == Form::Bytes ? "\\x" + absl::BytesToHexString(text) : text);
        } else if (field.identifies) {
            // Nulls never conflict, so each replay would add a row.
            throw penstock::Undecodable{
                absl::StrCat("nothing for ", field.column->name, ", which identifies a row")};
        } else {
            rows.add(text);
        }
    }
}

std::string_view Changes::text_of(const penstock::Record& record, const Field& field) {
    switch (field.column->source) {
        case Source::Pointer:
            return document_.find(field.column->path, field.form == Form::Json);
        case Source::Key:
            return record.key();
        case Source::Value:
            return record.value();
        case Source::Topic:
            return record.topic();
        case Source::Partition:
            return text_of(record.partition());
        case Source::Offset:
            return text_of(record.offset());
        case Source::Timestamp:
            break;
    }
    if (record.timestamp() < 0) return {};
    if (field.form != Form::Time) return text_of(record.timestamp());
    return scratch_ =
               absl::FormatTime(absl::FromUnixMillis(record.timestamp()), absl::UTCTimeZone());
}

std::string_view Changes::text_of(std::int64_t number) {
    scratch_.clear();
    absl::StrAppend(&scratch_, number);
    return scratch_;
}

}  // namespace postgres
