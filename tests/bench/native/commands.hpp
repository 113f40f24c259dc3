#pragma once

#include "job.hpp"

namespace bench {

/// Fills a topic from a seed, at once or at a steady rate.
void generate(const Job& job);

/// Bare loops over `rd_kafka_consumer_poll`: with the handler inline, producing each record to
/// another topic, and posting each through libcurl.
void bare_loop(const Job& job);
void forward_loop(const Job& job);
void http_loop(const Job& job);

/// Put on the board the records that arrive as JSON lines on standard input, or as HTTP requests
/// on the listening socket that is standard input.
void line_sink(const Job& job);
void http_sink(const Job& job);

}  // namespace bench
