#include "table.hpp"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/substitute.h>

#include <algorithm>
#include <functional>
#include <span>

#include "failure.hpp"

namespace postgres {
namespace {

/// Each column's name, its type beneath any domains, and whether it is in the primary key.
constexpr const char* columns_query = R"(
    WITH RECURSIVE c(name, type, is_key) AS (
        SELECT attname, atttypid, EXISTS (SELECT FROM pg_constraint WHERE conrelid = attrelid
                                          AND contype = 'p' AND attnum = ANY (conkey))
        FROM pg_attribute WHERE attrelid = $1::text::regclass AND attnum > 0 AND NOT attisdropped
        UNION ALL
        SELECT name, typbasetype, is_key FROM c JOIN pg_type ON oid = type WHERE typtype = 'd')
    SELECT name, format_type(type, -1), is_key
    FROM c JOIN pg_type ON oid = type WHERE typtype <> 'd')";

Field::Form form_of(std::string_view type) {
    if (type == "json" || type == "jsonb") return Field::Form::Json;
    if (type == "bytea") return Field::Form::Bytes;
    if (type == "date" || type.starts_with("timestamp ")) return Field::Form::Time;
    return Field::Form::Plain;
}

std::vector<Field> fields_of(const Mapping& mapping, const PGresult* columns) {
    std::vector<Field> fields(mapping.columns.size());
    std::vector<std::string> primary_key;
    bool key_is_mapped = true;
    for (int row = 0; row < PQntuples(columns); ++row) {
        const std::string name = PQgetvalue(columns, row, 0);
        const char* type = PQgetvalue(columns, row, 1);
        const auto column = std::ranges::find(mapping.columns, name, &Column::name);
        const bool mapped = column != mapping.columns.end();
        if (mapped) fields[column - mapping.columns.begin()] = {&*column, type, form_of(type)};
        if (*PQgetvalue(columns, row, 2) != 't') continue;
        primary_key.push_back(name);
        key_is_mapped = key_is_mapped && mapped;
    }
    if (!key_is_mapped) primary_key.clear();
    const auto conflict = mapping.conflict.value_or(primary_key);
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const std::string& name = mapping.columns[i].name;
        if (fields[i].column == nullptr) {
            throw Failure{Failure::Kind::Unavailable,
                          absl::StrCat(mapping.table, " has no column ", identifier(name))};
        }
        fields[i].identifies = std::ranges::count(conflict, name) > 0;
    }
    return fields;
}

std::vector<Field> those(std::vector<Field> fields, const auto& wanted) {
    std::erase_if(fields, [&](const Field& field) { return !wanted(field); });
    return fields;
}

/// A key's rows are those that hold it, within its topic or partition if that identifies a row.
std::vector<Field> tombstone_fields_of(const std::vector<Field>& fields) {
    const auto is_key = [](const Field& field) { return field.column->source == Source::Key; };
    if (std::ranges::none_of(fields, is_key)) return {};
    return those(fields, [&](const Field& field) {
        const Source source = field.column->source;
        const bool is_place = source == Source::Topic || source == Source::Partition;
        return is_key(field) || (is_place && field.identifies);
    });
}

/// `pattern` for each field, where $0 is its name, $1 its type and $2 its number.
std::string listed(std::span<const Field> fields, std::string_view pattern) {
    int number = 0;
    return absl::StrJoin(fields, ", ", [&](std::string* sql, const Field& field) {
        absl::SubstituteAndAppend(sql, pattern, identifier(field.column->name), field.type,
                                  ++number);
    });
}

/// The parameters as rows `(v1, v2, ..., place)`.
std::string parameters(std::span<const Field> fields) {
    return absl::StrCat("unnest(", listed(fields, "$$$2::text[]"), ") WITH ORDINALITY AS p(",
                        listed(fields, "v$2"), ", place)");
}

std::string upsert_into(const std::string& table, const std::vector<Field>& fields) {
    const std::string insert = absl::StrCat("INSERT INTO ", table, " (", listed(fields, "$0"),
                                            ") OVERRIDING SYSTEM VALUE SELECT ");
    const std::string rows = absl::StrCat(listed(fields, "v$2::$1"), " FROM ", parameters(fields));
    std::vector<std::size_t> identity;
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (fields[i].identifies) identity.push_back(i + 1);
    }
    if (identity.empty()) return insert + rows;

    const auto others = those(fields, [](const Field& field) { return !field.identifies; });
    // One statement may touch a row only once, so the last record for it stands for them all.
    // Sorting also makes workers take their locks in the same order.
    return absl::Substitute(
        "$0DISTINCT ON ($1) $2 ORDER BY $1, place DESC ON CONFLICT ($3) DO $4", insert,
        absl::StrJoin(identity, ", "), rows,
        listed(those(fields, std::mem_fn(&Field::identifies)), "$0"),
        others.empty() ? "NOTHING" : "UPDATE SET " + listed(others, "$0 = excluded.$0"));
}

}  // namespace

Table Table::describe(const Mapping& mapping, Connection& connection,
                      const penstock::Context& call) {
    const Result columns = connection.run(columns_query, {&mapping.table, 1}, call);
    Table table{.fields = fields_of(mapping, columns.get())};
    table.tombstone_fields = tombstone_fields_of(table.fields);
    table.copy =
        absl::Substitute("COPY $0 ($1) FROM STDIN", mapping.table, listed(table.fields, "$0"));
    table.upsert = upsert_into(mapping.table, table.fields);
    table.erase = absl::Substitute("DELETE FROM $0 WHERE ($1) IN (SELECT $2 FROM $3)",
                                   mapping.table, listed(table.tombstone_fields, "$0"),
                                   listed(table.tombstone_fields, "v$2::$1"),
                                   parameters(table.tombstone_fields));
    return table;
}

}  // namespace postgres
