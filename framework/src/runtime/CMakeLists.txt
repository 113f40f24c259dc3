penstock_module(runtime penstock_core penstock_kafka penstock_plugin TBB::tbb penstock_concurrentqueue
                Threads::Threads)
# As one unit: its files share the same slow headers.
set_target_properties(penstock_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
