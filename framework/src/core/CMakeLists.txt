penstock_module(core absl::flat_hash_map absl::flat_hash_set absl::strings absl::crc32c)
