#pragma once

#include "plugins/postgresql/target.h"

namespace datax::pg {

// Streams rows through COPY: binary if every column's type allows it, and else text.
class CopyLoader : public sql::Loader {
 public:
  CopyLoader(const Link& link, Target target);

  const sql::TargetTable& table() const override { return target_.table; }
  void Start(const std::string& before) override;
  void Add(const Batch& batch, size_t begin, size_t end) override;
  void Finish() override;

 private:
  void AppendBinary(const Batch& batch, size_t begin, size_t end);
  void SendBuffer();

  const Link& link_;
  Target target_;
  bool is_binary_;
  std::string statement_;
  Buffer buffer_;
};

}  // namespace datax::pg
