#pragma once

#include <string>
#include <vector>

#include "connection.hpp"
#include "mapping.hpp"

namespace postgres {

/// A column of the mapping, with what the database says of it.
struct Field {
    /// The types that need a text of their own.
    enum class Form { Plain, Json, Bytes, Time };

    const Column* column = nullptr;
    /// As SQL, with no length and no domain: a cast to those would cut a long value short.
    std::string type;
    Form form = Form::Plain;
    /// It is one of the columns that tell rows apart.
    bool identifies = false;

    bool operator==(const Field&) const = default;
};

/// The mapped table as it was when described, and the SQL that writes to it. Values reach that SQL
/// only as COPY data, or as one array of text for each field.
struct Table {
    /// Throws `Failure`.
    static Table describe(const Mapping& mapping, Connection& connection,
                          const penstock::Context& call);

    bool operator==(const Table&) const = default;

    std::vector<Field> fields;
    /// The fields by which a tombstone finds its rows; none if no column takes the key.
    std::vector<Field> tombstone_fields;
    std::string copy;
    std::string upsert;
    std::string erase;
};

}  // namespace postgres
