#pragma once

#include <penstock/abi.h>

#include <filesystem>

#include "config/settings.hpp"

namespace penstock::plugin {

/// The `lib` folder of the installation or build that this code runs from.
std::filesystem::path library_folder();

/// The checked description of a handler's plugin, or of `embedded` if that is given. A library is
/// never unloaded, since a stuck call may still be inside it. Throws `config::Error`.
penstock_plugin load(const config::Handler& handler, const penstock_plugin* embedded);

}  // namespace penstock::plugin
