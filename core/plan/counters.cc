#include "core/plan/counters.h"

#include <nlohmann/json.hpp>

namespace datax {

Counters& Counters::operator+=(const Counters& other) {
  for (const CounterField& field : kCounterFields) this->*field.member += other.*field.member;
  return *this;
}

void to_json(Json& json, const Counters& counters) {
  json = Json::object();
  for (const CounterField& field : kCounterFields) json[std::string(field.name)] = counters.*field.member;
}

void from_json(const Json& json, Counters& counters) {
  for (const CounterField& field : kCounterFields) {
    counters.*field.member = json.value(std::string(field.name), int64_t{0});
  }
}

}  // namespace datax
