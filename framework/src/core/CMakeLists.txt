penstock_module(core absl::flat_hash_map absl::flat_hash_set absl::strings absl::crc32c)
# As one unit, so that a record's path through the core is inlined across its files.
set_target_properties(penstock_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
