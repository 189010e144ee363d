#include "core/base/version.h"

namespace datax {

std::string_view Version() { return DATAX_VERSION; }

}  // namespace datax
