#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "core/base/error.h"
#include "core/base/strings.h"

namespace datax {

// The stored names of an enumeration's values, in their order. An unknown name is an error, never a default.
template <typename Enum, size_t Count>
struct EnumNames {
  std::array<std::string_view, Count> names;

  constexpr std::string_view operator[](Enum value) const { return names.at(static_cast<size_t>(value)); }

  Enum Parse(const std::string& name) const {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw Fatal("unknown value {}", Excerpt(name));
    return static_cast<Enum>(found - names.begin());
  }
};

}  // namespace datax
