#include "core/job/variables.h"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/strings.h"
#include "core/base/utf8.h"
#include "core/job/json_dialect.h"

namespace datax {
namespace {

constexpr size_t kMaxFilledBytes = size_t{64} << 20;

// Wider than DataX's, so that a scheduler's ${biz.date} or a shell's ${day:-0} is reported and not sent to a server.
bool IsBracedNameCharacter(char c) {
  return IsWordCharacter(c) || c == '.' || c == '-' || c == ':' || static_cast<unsigned char>(c) >= 0x80;
}

}  // namespace

std::vector<VariableUse> FindVariables(std::string_view text) {
  std::vector<VariableUse> uses;
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$', at + 1)) {
    const bool braced = text.substr(at + 1).starts_with('{');
    const std::string_view rest = text.substr(at + (braced ? 2 : 1));
    const std::string_view name(rest.begin(),
                                std::ranges::find_if_not(rest, braced ? IsBracedNameCharacter : IsWordCharacter));
    if (name.empty() || (braced && !rest.substr(name.size()).starts_with('}'))) continue;
    uses.push_back({at, at + name.size() + (braced ? 3 : 1), std::string(name), braced});
  }
  return uses;
}

class Variables::Resolver {
 public:
  Resolver(const Variables& variables, bool fills_text) : variables_(variables), fills_text_(fills_text) {}

  void Run(Json& document) {
    Visit(document);
    if (!fills_text_ || missing_.empty()) return;
    throw Fatal(
        "{} {} no value, or a blank one; give it with -p \"-D{}=...\", in a variables file or in the environment",
        "${" + Join(missing_, "}, ${") + "}", missing_.size() == 1 ? "has" : "have", missing_.front());
  }

 private:
  void Visit(Json& value) {
    if (value.is_object()) {
      value = VisitObject(value);
    } else if (value.is_array()) {
      value = VisitList(value);
    } else if (value.is_string() && fills_text_) {
      value = Fill(value.get_ref<const std::string&>(), false).text;
    } else if (const auto unquoted = AsUnquoted(value)) {
      Json items = Fragment(*unquoted);
      if (items.size() != 1) throw Fatal("{} stands for one value, and has {}", Names(*unquoted), items.size());
      value = std::move(items[0]);
    }
  }

  Json VisitObject(Json& object) {
    Json result = Json::object();
    for (auto& [key, member] : object.get_ref<Json::object_t&>()) {
      if (const auto unquoted = AsUnquoted(member); unquoted && unquoted->is_members) {
        result.update(Fragment(*unquoted));
      } else {
        Visit(member);
        result[fills_text_ ? Fill(key, false).text : key] = std::move(member);
      }
    }
    return result;
  }

  Json VisitList(Json& list) {
    Json result = Json::array();
    for (Json& item : list) {
      if (const auto unquoted = AsUnquoted(item)) {
        for (Json& part : Fragment(*unquoted)) result.push_back(std::move(part));
      } else {
        Visit(item);
        result.push_back(std::move(item));
      }
    }
    return result;
  }

  struct Filled {
    std::string text;
    bool is_complete = true;
  };

  Filled Fill(std::string_view text, bool is_unquoted) {
    Filled filled;
    size_t copied = 0;
    for (const VariableUse& use : FindVariables(text)) {
      std::optional<std::string> value = variables_.Find(use.name, use.braced);
      if (!value) {
        if (!use.braced && !is_unquoted) continue;
        filled.is_complete = false;
        constexpr size_t kMostNamed = 20;
        if (missing_.size() < kMostNamed && std::ranges::count(missing_, use.name) == 0) missing_.push_back(use.name);
        value = "${" + use.name + "}";
      }
      if (!IsValidUtf8(*value)) throw Fatal("the value of ${{{}}} is not UTF-8", use.name);
      filled_bytes_ += value->size();
      if (filled_bytes_ > kMaxFilledBytes) {
        throw Fatal("the variables come to more than the limit of {} MiB", kMaxFilledBytes >> 20);
      }
      filled.text.append(text.substr(copied, use.begin - copied)).append(*value);
      copied = use.end;
    }
    filled.text.append(text.substr(copied));
    return filled;
  }

  static std::string Names(const Unquoted& unquoted) {
    const auto uses = FindVariables(unquoted.text);
    return uses.empty() ? "a word with $" : "${" + uses.front().name + "}";
  }

  static bool HasMarker(const Json& value) {
    return value.is_binary() || (value.is_structured() && std::any_of(value.begin(), value.end(), HasMarker));
  }

  // The list of values, or the object of members, that a variable outside quotes stands for.
  Json Fragment(const Unquoted& unquoted) {
    const Filled filled = Fill(unquoted.text, true);
    if (!filled.is_complete) {
      if (!unquoted.is_members) return Json::array({filled.text});
      if (fills_text_) return Json::object();
      throw Fatal("{} stands for keys, so it needs its value now", Names(unquoted));
    }
    Json fragment;
    try {
      fragment = ParseJsonDialect(unquoted.is_members ? "{" + filled.text + "\n}" : "[" + filled.text + "\n]");
    } catch (const Error&) {
      // A position inside the value would help less.
      throw NotJson(unquoted);
    }
    if (HasMarker(fragment)) throw NotJson(unquoted);
    return fragment;
  }

  static Error NotJson(const Unquoted& unquoted) {
    return Fatal("{} stands outside quotes, so its value must be JSON, such as 5 or \"a\",\"b\" with the quotes",
                 Names(unquoted));
  }

  const Variables& variables_;
  bool fills_text_;
  std::vector<std::string> missing_;
  size_t filled_bytes_ = 0;
};

void Variables::Set(std::string name, std::string value) { values_[std::move(name)] = std::move(value); }

void Variables::SetDefault(std::string name, std::string value) { values_.emplace(std::move(name), std::move(value)); }

void Variables::Resolve(Json& document) const { Resolver(*this, true).Run(document); }

void Variables::ResolveUnquoted(Json& document) const { Resolver(*this, false).Run(document); }

std::optional<std::string> Variables::Find(const std::string& name, bool braced) const {
  if (const auto found = values_.find(name); found != values_.end()) return found->second;
  const char* value = braced && uses_environment_ ? std::getenv(name.c_str()) : nullptr;
  if (value == nullptr || Trim(value).empty()) return std::nullopt;
  return value;
}

}  // namespace datax
