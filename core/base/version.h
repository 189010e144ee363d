#pragma once

#include <string_view>

namespace datax {

std::string_view Version();

}  // namespace datax
