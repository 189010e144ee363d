#include "runner/engine/plugin_loader.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>

#include "runner/engine/missing_plugin.h"

namespace datax {
namespace {

namespace fs = std::filesystem;

// In the order of AnyPlugin's alternatives.
constexpr std::array kKinds{"reader", "writer", "transformer", "handler", "hook"};

std::vector<fs::path> Homes() {
  std::vector<fs::path> homes;
  if (const char* home = std::getenv("DATAX_HOME"); home != nullptr && *home != '\0') homes.emplace_back(home);
  homes.push_back(fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/datax");
  return homes;
}

std::vector<fs::path> Entries(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

}  // namespace

std::vector<PluginFile> ListPlugins(const std::string& kind) {
  std::map<std::string, fs::path> found;
  for (const fs::path& home : Homes()) {
    for (const fs::path& folder : kind == "hook" ? Entries(home / "hook") : std::vector{home / "plugin" / kind}) {
      for (const fs::path& file : Entries(folder)) {
        if (file.extension() == ".so") found.emplace(file.stem(), file);
      }
    }
  }
  std::vector<PluginFile> files;
  files.reserve(found.size());
  for (const auto& [name, path] : found) files.push_back({kind, name, path});
  return files;
}

std::vector<PluginFile> ListPlugins() {
  std::vector<PluginFile> files;
  for (const char* kind : kKinds) std::ranges::move(ListPlugins(kind), std::back_inserter(files));
  return files;
}

PluginFile FindPlugin(const std::string& kind, const std::string& name) {
  std::vector<std::string> names;
  for (PluginFile& file : ListPlugins(kind)) {
    if (file.name == name) return std::move(file);
    names.push_back(file.name);
  }
  throw Fatal("{}", ExplainMissingPlugin(kind, name, names));
}

const AnyPlugin& LoadPlugin(const PluginFile& file) {
  const std::string path = file.path;
  void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) throw Fatal("cannot load the {} {}: {}", file.kind, file.name, dlerror());
  const auto* version = static_cast<const int*>(dlsym(library, "datax_api_version"));
  const auto entry = reinterpret_cast<const AnyPlugin* (*)()>(dlsym(library, "datax_plugin"));
  if (version == nullptr || entry == nullptr) throw Fatal("{} is not a datax plugin", path);
  if (*version != kPluginApiVersion) {
    throw Fatal("{} was built for version {} of the plugin API, and this datax has version {}; rebuild it", path,
                *version, kPluginApiVersion);
  }
  const AnyPlugin& plugin = *entry();
  if (kKinds[plugin.index()] != file.kind) throw Fatal("{} is a {}, not a {}", path, kKinds[plugin.index()], file.kind);
  return plugin;
}

const PluginInfo& InfoOf(const AnyPlugin& plugin) {
  return std::visit([](const auto& any) -> const PluginInfo& { return any.info; }, plugin);
}

}  // namespace datax
