penstock_tests(core penstock_core Threads::Threads)
