#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/json.h"
#include "plugins/files/storage/local_file.h"

namespace datax {

// Names that start with this hold unfinished output, and are never input.
inline constexpr std::string_view kHiddenPrefix = ".datax-";

// The files that `patterns` name, each once: those of each pattern by name, then those of the next.
// A folder stands for everything below it. Throws if a plain path is missing, or if there is no file at all.
std::vector<LocalFile> FindLocalFiles(const std::vector<std::string>& patterns);

// The names in a folder, sorted; none if it does not exist.
std::vector<std::string> ListFolder(const std::string& folder);
bool Exists(const std::string& path);
// A link is not one.
bool IsRegularFile(const std::string& path);

// Throws unless files could be made in the folder, once it exists.
void ExpectWritableFolder(const std::string& folder);
void CreateFolders(const std::string& folder);
void SyncFolder(const std::string& folder);
void Rename(const std::string& from, const std::string& to);
// Neither minds a path that does not exist.
void RemoveFile(const std::string& path);
void RemoveTree(const std::string& path);

// A file's name need not be UTF-8, as text in JSON and in messages must.
Json NameToJson(const std::string& name);
std::string NameFromJson(const Json& json);
std::string PrintableName(std::string name);

}  // namespace datax
