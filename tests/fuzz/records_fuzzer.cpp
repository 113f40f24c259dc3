#include "fuzzing.hpp"
#include "plugin/records_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace penstock;
    try {
        const auto file = plugin::parse_records(fuzz::text_of(data, size), "records.jsonl");
        fuzz::require(file.samples.size() == file.expectations.size(), "each has an expectation");
        for (const auto& sample : file.samples) {
            fuzz::require(sample.partition >= 0 && sample.offset.value_or(0) >= 0,
                          "a record's place is not negative");
        }
    } catch (const plugin::RecordsError& error) {
        fuzz::require(std::string_view{error.what()}.starts_with("records.jsonl"),
                      "an error names the file");
    }
    return 0;
}
