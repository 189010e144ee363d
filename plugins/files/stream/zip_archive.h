#pragma once

#include <string>

#include "plugins/files/stream/stream.h"

namespace datax {

// Visits the files in the archive at `path`, in the order in which they are stored.
void VisitZipMembers(const std::string& path, const PartVisitor& visit);

}  // namespace datax
