#pragma once

#include <random>
#include <string>

#include "core/data/batch.h"
#include "core/data/date_pattern.h"
#include "core/job/settings.h"

namespace datax {

// One entry of streamreader's `column`: a constant, or a range to draw from.
class GeneratedColumn {
 public:
  using Random = std::mt19937_64;

  GeneratedColumn(const Settings& entry, std::string name);

  const Field& field() const { return field_; }
  // The most bytes that a value takes in the arena.
  size_t longest() const {
    return is_random_ && field_.type >= Type::kText ? static_cast<size_t>(high_) : text_.size();
  }

  Cell Next(Batch& batch, Random& random) const {
    if (is_random_) return Draw(batch, random);
    return IsVariableLength(field_.type) ? batch.Store(text_) : constant_;
  }

 private:
  void SetConstant(const Settings& value, const Settings& date_format);
  void SetRange(const Settings& range, const Settings& date_format);
  int64_t ParseDate(std::string_view text, const Settings& where, const Settings& date_format);
  Cell Draw(Batch& batch, Random& random) const;

  Field field_;
  bool is_random_ = false;
  Cell constant_;
  std::string text_;
  int64_t low_ = 0;
  int64_t high_ = 0;
  // Random dates lie this far apart, from `low_` on.
  int64_t step_ = 1;
};

}  // namespace datax
