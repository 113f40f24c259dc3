#pragma once

#include <penstock/abi.h>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace penstock {

namespace detail {

inline std::string_view view(penstock_bytes bytes) { return {bytes.data, bytes.size}; }
inline penstock_bytes bytes(std::string_view text) { return {text.data(), text.size()}; }

/// A row of the ABI's `Raw` values, each seen through `convert`.
template <typename Raw, auto convert>
class Row {
public:
    using Reference = decltype(convert(std::declval<const Raw&>()));

    class iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = std::remove_cvref_t<Reference>;
        using reference = Reference;
        using pointer = void;
        using difference_type = std::ptrdiff_t;

        iterator() = default;
        explicit iterator(const Raw* at) : at_{at} {}

        Reference operator*() const { return convert(*at_); }
        iterator& operator++() { return *this = iterator{at_ + 1}; }
        iterator operator++(int) { return iterator{at_++}; }
        bool operator==(const iterator&) const = default;

    private:
        const Raw* at_ = nullptr;
    };

    Row(const Raw* first, std::size_t size) : raw_{first, size} {}

    [[nodiscard]] std::size_t size() const { return raw_.size(); }
    [[nodiscard]] bool empty() const { return raw_.empty(); }
    [[nodiscard]] iterator begin() const { return iterator{raw_.data()}; }
    [[nodiscard]] iterator end() const { return iterator{raw_.data() + raw_.size()}; }
    Reference operator[](std::size_t index) const { return convert(raw_[index]); }

private:
    std::span<const Raw> raw_;
};

}  // namespace detail

/// Kafka tells null from empty, and so do the views here: a null one has no `data()`.
inline bool is_null(std::string_view bytes) { return bytes.data() == nullptr; }

struct Header {
    std::string_view name;
    std::string_view value;

    static Header from(const penstock_header& raw) {
        return {detail::view(raw.name), detail::view(raw.value)};
    }
};

using Headers = detail::Row<penstock_header, &Header::from>;

/// One Kafka record. It belongs to Penstock, so it is held by reference. The reference and every
/// view are valid until the call returns or, if it is asynchronous, until it is also finished.
class Record {
public:
    /// This many bytes after the end of `value()` may be read, so simdjson can parse in place.
    static constexpr std::size_t padding = PENSTOCK_VALUE_PADDING;

    Record(const Record&) = delete;
    Record& operator=(const Record&) = delete;

    /// The host's own struct is the record, so that a reference outlasts an asynchronous call.
    static const Record& from(const penstock_record* raw) {
        return *reinterpret_cast<const Record*>(raw);
    }

    [[nodiscard]] std::string_view key() const { return detail::view(raw_.key); }
    [[nodiscard]] std::string_view value() const { return detail::view(raw_.value); }
    [[nodiscard]] bool has_key() const { return !is_null(key()); }
    /// False for a tombstone.
    [[nodiscard]] bool has_value() const { return !is_null(value()); }

    [[nodiscard]] std::string_view topic() const { return raw_.topic; }
    [[nodiscard]] std::int32_t partition() const { return raw_.partition; }
    [[nodiscard]] std::int64_t offset() const { return raw_.offset; }
    /// Milliseconds since the Unix epoch, or -1.
    [[nodiscard]] std::int64_t timestamp() const { return raw_.timestamp; }
    /// 1 for the first call. A restart or a rebalance counts from 1 again.
    [[nodiscard]] std::uint32_t attempt() const { return raw_.attempt; }

    /// `orders/3@42`: the same in every attempt and every process, so fit for an idempotency key.
    [[nodiscard]] std::string id() const {
        return std::string{topic()} + '/' + std::to_string(partition()) + '@' +
               std::to_string(offset());
    }

    [[nodiscard]] Headers headers() const { return {raw_.headers, raw_.header_count}; }

    /// The value of the last header with this name.
    [[nodiscard]] std::optional<std::string_view> header(std::string_view name) const {
        std::optional<std::string_view> last;
        for (const Header each : headers()) {
            if (each.name == name) last = each.value;
        }
        return last;
    }

    [[nodiscard]] const penstock_record& raw() const { return raw_; }

private:
    penstock_record raw_;
};

}  // namespace penstock
