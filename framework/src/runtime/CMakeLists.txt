penstock_module(runtime penstock_core penstock_kafka penstock_plugin TBB::tbb penstock_concurrentqueue
                Threads::Threads)
