#include "fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace penstock::fuzz;
    check_configuration(std::string{text_of(data, size)}, "client.id=from-a-file\n");
    return 0;
}
