penstock_module(core absl::flat_hash_map absl::strings absl::crc32c)
