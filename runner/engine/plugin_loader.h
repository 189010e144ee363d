#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/plugin/plugin.h"

namespace datax {

// A plugin's library, found under $DATAX_HOME or else in the installation's own home.
struct PluginFile {
  // reader, writer, transformer, handler or hook.
  std::string kind;
  std::string name;
  std::filesystem::path path;
};

// Every installed plugin, by kind and then by name. Loads none.
std::vector<PluginFile> ListPlugins();
std::vector<PluginFile> ListPlugins(const std::string& kind);

// Throws an error that says what there is instead.
PluginFile FindPlugin(const std::string& kind, const std::string& name);

// The library stays loaded for the life of the process.
const AnyPlugin& LoadPlugin(const PluginFile& file);

const PluginInfo& InfoOf(const AnyPlugin& plugin);

}  // namespace datax
