#pragma once

#include "core/data/dirty.h"

namespace datax {

// Lets a column of bit strings meet a number, or a column of integers a bit string, by value: 101 is 5.
// Does nothing for any other column and `target`.
void BridgeBitStrings(Batch& batch, size_t index, const Field& target, DirtySink& dirty);

}  // namespace datax
