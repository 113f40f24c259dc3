#include "fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace penstock::fuzz;
    check_configuration(
        "kafka: {properties_file: client.properties}\n"
        "pipelines: {p: {topics: [t], handler: {plugin: jsonl}}}\n",
        text_of(data, size));
    return 0;
}
