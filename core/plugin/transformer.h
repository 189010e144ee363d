#pragma once

#include "core/data/batch.h"
#include "core/data/dirty.h"

namespace datax {

// Changes rows between a reader and its channel. Each channel has its own; the constructor checks the parameters.
class Transformer {
 public:
  virtual ~Transformer() = default;

  // Turns the columns that go in into those that come out, or into none if only the rows can tell.
  // Throws if the parameters do not fit them. `schema` is not empty.
  virtual void Describe(Schema& schema) const = 0;
  // A row that is removed without being reported counts as filtered.
  virtual void Apply(Batch& batch, DirtySink& dirty) = 0;
};

}  // namespace datax
