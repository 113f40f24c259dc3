#include "plugin/loader.hpp"

#include <absl/strings/str_join.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <set>
#include <string>

namespace penstock::plugin {
namespace {

namespace fs = std::filesystem;

/// `penstock_plugin` as version 1 first had it. Members added since read as zero in old plugins.
constexpr std::size_t smallest_description =
    offsetof(penstock_plugin, on_lost) + sizeof(penstock_plugin::on_lost);

[[noreturn]] void refuse(const config::Handler& handler, const std::string& why) {
    throw config::Error{fmt::format("{}: plugin \"{}\" {}", handler.place, handler.plugin, why)};
}

fs::path find_built_in(const config::Handler& handler) {
    const fs::path folder = library_folder() / "penstock";
    fs::path file = folder / (handler.plugin + ".so");
    std::error_code unreadable;
    if (fs::exists(file, unreadable)) return file;
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator{folder, unreadable}) {
        if (entry.path().extension() == ".so") names.insert(entry.path().stem());
    }
    refuse(handler,
           fmt::format("is not built in; {} has {}. For a plugin of your own, give its "
                       "path, such as ./lib{}.so",
                       folder.string(), names.empty() ? "none" : absl::StrJoin(names, ", "),
                       handler.plugin));
}

const penstock_plugin& open(const config::Handler& handler) {
    const bool is_path = handler.plugin.find('/') != std::string::npos;
    const fs::path file = is_path ? fs::path{handler.plugin} : find_built_in(handler);
    if (std::error_code unreadable; !fs::exists(file, unreadable) && !unreadable) {
        refuse(handler, "does not exist; build it, or correct the path");
    }
    // Binding now finds a missing symbol at start-up, not at the first record that needs it.
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) refuse(handler, fmt::format("cannot be loaded: {}", dlerror()));
    void* entry = dlsym(library, "penstock_plugin_entry");
    if (entry == nullptr) {
        refuse(handler, "does not export penstock_plugin_entry; add PENSTOCK_PLUGIN(...) to it");
    }
    const auto* plugin = reinterpret_cast<decltype(&penstock_plugin_entry)>(entry)();
    if (plugin == nullptr) refuse(handler, "returned null from penstock_plugin_entry");
    return *plugin;
}

void check_versions(const config::Handler& handler, const penstock_plugin& plugin) {
    if (plugin.abi_version != PENSTOCK_ABI_VERSION) {
        refuse(handler, fmt::format("was built for ABI version {}, and this Penstock runs version "
                                    "{}; rebuild it against this Penstock's headers",
                                    plugin.abi_version, PENSTOCK_ABI_VERSION));
    }
    if (plugin.size < smallest_description) {
        refuse(handler,
               "has a description that is cut short; begin it with PENSTOCK_PLUGIN_HEADER");
    }
    if (plugin.size > sizeof(penstock_plugin) || plugin.host_size > sizeof(penstock_host)) {
        refuse(handler, "was built for a newer Penstock; upgrade, or rebuild it against this one");
    }
}

void check_members(const config::Handler& handler, const penstock_plugin& plugin) {
    if (plugin.name == nullptr || *plugin.name == '\0') refuse(handler, "gives no name");
    if (plugin.version == nullptr) refuse(handler, "gives no version");
    if (plugin.shape < PENSTOCK_SINGLE || plugin.shape > PENSTOCK_ASYNC) {
        refuse(handler, fmt::format("has the unknown shape {}", plugin.shape));
    }
    if (plugin.shape == PENSTOCK_ASYNC) {
        if (plugin.handle_async == nullptr) refuse(handler, "has no handle_async function");
    } else if (plugin.handle == nullptr) {
        refuse(handler, "has no handle function");
    }
}

}  // namespace

fs::path library_folder() {
    Dl_info symbol{};
    link_map* object = nullptr;
    dladdr1(reinterpret_cast<void*>(&library_folder), &symbol, reinterpret_cast<void**>(&object),
            RTLD_DL_LINKMAP);
    // The program itself has no name in the link map.
    const fs::path file = fs::canonical(*object->l_name != 0 ? object->l_name : "/proc/self/exe");
    return file.parent_path().parent_path() / "lib";
}

penstock_plugin load(const config::Handler& handler, const penstock_plugin* embedded) {
    const penstock_plugin& found = embedded != nullptr ? *embedded : open(handler);
    check_versions(handler, found);
    penstock_plugin plugin{};
    std::memcpy(&plugin, &found, found.size);
    check_members(handler, plugin);
    return plugin;
}

}  // namespace penstock::plugin
