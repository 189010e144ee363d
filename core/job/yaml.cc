#include "core/job/yaml.h"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "core/base/strings.h"
#include "core/base/utf8.h"
#include "core/job/json_dialect.h"
#include "core/job/source_text.h"

namespace datax {
namespace {

// Aliases repeat what they name, so the tree can be far larger than the text.
constexpr size_t kMaxCopiedSize = size_t{8} << 20;
constexpr size_t kSizeOfNode = 16;

// YAML takes look-alike punctuation and wide spaces for text, so a key or a quote would be lost without a word.
std::string ExplainMistyping(std::string_view plain, bool is_key) {
  if (plain.starts_with("“") || plain.starts_with("‘")) return ExplainLookAlike(plain);
  if (is_key && Contains(plain, "：")) return ExplainLookAlike("：");
  for (size_t at = 0; at < plain.size(); ++at) {
    const size_t space = IsSpace(plain[at]) ? 0 : LeadingSpace(plain.substr(at, 3));
    if (space > 0 && (at == 0 || plain[at - 1] == ':' || plain.substr(0, at) == "-" || at + space == plain.size())) {
      return "a no-break or wide space stands here; use plain spaces";
    }
  }
  return "";
}

class TreeBuilder : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string_view text) : text_(text) {}

  std::vector<Json> TakeDocuments() { return std::move(documents_); }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // The library yields empty documents for ever when it meets a stray comma.
    if (mark.pos == std::exchange(document_start_, mark.pos)) throw At(mark, "unexpected punctuation");
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (anchor != YAML::NullAnchor) throw At(mark, "text that starts with & needs quotes around it");
    Add({nullptr, mark});
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw At(mark, "this alias is inside what it names");
    Node copy = Copy(found->second, mark);
    copy.mark = mark;
    copy.anchor = YAML::NullAnchor;
    Add(std::move(copy));
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org,2002:")) {
      throw At(mark, "text that starts with ! needs quotes around it");
    }
    if (!IsValidUtf8(text)) throw At(mark, "\\N and \\_ are escapes in double quotes; use single quotes");
    const bool is_plain = tag == "?";
    if (is_plain) {
      const std::string cause = ExplainMistyping(text, IsKeyNext() || open_.empty());
      if (!cause.empty()) throw At(mark, cause);
    }
    Json value = text;
    if (is_plain && !IsKeyNext()) value = text == "true" || text == "false" ? Json(text == "true") : NumberOrText(text);
    Add({std::move(value), mark, anchor, kSizeOfNode + text.size()});
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    Open({Json::array(), mark, anchor});
  }
  void OnSequenceEnd() override { Close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    Open({Json::object(), mark, anchor});
  }
  void OnMapEnd() override { Close(); }

  Error At(const YAML::Mark& mark, std::string_view problem) const {
    return ErrorAt(text_, static_cast<size_t>(std::max(mark.pos, 0)), problem);
  }

 private:
  struct Node {
    Json value;
    YAML::Mark mark;
    YAML::anchor_t anchor = YAML::NullAnchor;
    size_t size = kSizeOfNode;
    size_t height = 0;
    // Of a map that waits for this key's value.
    std::optional<std::string> key;
    // What a map's << key brings in.
    Json merged;
  };

  bool IsKeyNext() const { return !open_.empty() && open_.back().value.is_object() && !open_.back().key; }

  void CheckDepth(const Node& node) const {
    if (open_.size() + node.height > kMaxJobDepth) {
      throw At(node.mark, fmt::format("nested deeper than the limit of {}", kMaxJobDepth));
    }
  }

  Node Copy(const Node& node, const YAML::Mark& mark) {
    copied_size_ += node.size;
    if (copied_size_ > kMaxCopiedSize) throw At(mark, "the document is too large with its aliases written out");
    return node;
  }

  void Open(Node node) {
    CheckDepth(node);
    open_.push_back(std::move(node));
  }

  void Close() {
    Node node = std::move(open_.back());
    open_.pop_back();
    for (const Json& base : node.merged) node.value.insert(base.begin(), base.end());
    Add(std::move(node));
  }

  void Add(Node node) {
    CheckDepth(node);
    if (node.anchor != YAML::NullAnchor) anchors_[node.anchor] = Copy(node, node.mark);
    if (open_.empty()) {
      if (!node.value.is_null()) documents_.push_back(std::move(node.value));
      return;
    }
    Node& parent = open_.back();
    parent.size += node.size;
    parent.height = std::max(parent.height, node.height + 1);
    if (parent.value.is_array()) {
      parent.value.push_back(std::move(node.value));
    } else if (IsKeyNext()) {
      if (!node.value.is_string()) throw At(node.mark, "a key must be text; is a quote missing?");
      parent.key = node.value;
      if (parent.value.contains(*parent.key)) throw At(node.mark, "this key is given twice");
    } else if (const std::string key = *std::exchange(parent.key, std::nullopt); key != "<<") {
      parent.value[key] = std::move(node.value);
    } else {
      parent.merged = node.value.is_array() ? std::move(node.value) : Json::array({std::move(node.value)});
      if (!std::ranges::all_of(parent.merged, &Json::is_object))
        throw At(node.mark, "<< takes a map or a list of maps");
    }
  }

  std::string_view text_;
  int document_start_ = -1;
  size_t copied_size_ = 0;
  std::vector<Node> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::vector<Json> documents_;
};

std::string ExplainSyntax(const YAML::Exception& error, std::string_view text) {
  const size_t at = std::min(static_cast<size_t>(std::max(error.mark.pos, 0)), text.size());
  const std::string_view line = text.substr(0, text.find('\n', at)).substr(text.substr(0, at).rfind('\n') + 1);
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) return "the file ends inside text; a quote above is never closed";
  // What follows a colon is a piece of the text.
  std::string problem = error.msg.substr(0, error.msg.find(':'));
  if (line.substr(0, LeadingSpace(line)).find('\t') != std::string_view::npos) return "indent with spaces, not tabs";
  if (std::string cause = ExplainMistyping(Trim(line), false); !cause.empty()) return cause;
  if (Contains(problem, "flow") && Contains(line, "${")) return problem + "; inside { } or [ ], ${name} needs quotes";
  if (Contains(problem, "alias") || Contains(problem, "anchor"))
    return problem + "; text that starts with * or & needs quotes";
  return problem;
}

void EmitText(const std::string& text, YAML::Emitter& out) {
  static const std::vector<std::string> kWords = Split("y n yes no on off true false null", ' ');
  const bool is_plain =
      !text.empty() && IsLetter(text[0]) && std::ranges::count(kWords, ToLower(text)) == 0 &&
      std::ranges::all_of(text, [](char c) { return IsWordCharacter(c) || c == '.' || c == '/' || c == '-'; });
  if (!is_plain) out << YAML::DoubleQuoted;
  out << text;
}

void Emit(const Json& value, YAML::Emitter& out) {
  if (value.is_structured() && value.empty()) out << YAML::Flow;
  if (value.is_object()) {
    out << YAML::BeginMap;
    // A name reads best above the things that it names.
    for (const bool names : {true, false}) {
      for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
        if ((key == "name") != names) continue;
        EmitText(key, out);
        Emit(member, out);
      }
    }
    out << YAML::EndMap;
  } else if (value.is_array()) {
    out << YAML::BeginSeq;
    for (const Json& item : value) Emit(item, out);
    out << YAML::EndSeq;
  } else if (value.is_null()) {
    out << YAML::Null;
  } else if (value.is_string() || value.is_number_float() || (value.is_number_unsigned() && value > INT64_MAX)) {
    // Kubernetes would print these numbers its own way.
    EmitText(value.is_string() ? value.get<std::string>() : value.dump(), out);
  } else {
    out << value.dump();
  }
}

}  // namespace

std::vector<Json> ParseYamlDocuments(const std::string& text) {
  if (text.size() > kMaxYamlBytes) throw Fatal("YAML is larger than the limit of {} MiB", kMaxYamlBytes >> 20);
  const std::string clean = CleanSourceText(text);
  // The library notices a quote that is never closed only if the text ends inside a line, so end it with a comment.
  const size_t last_line = clean.rfind('\n') + 1;
  std::istringstream input(Trim(clean.substr(last_line)).empty() ? clean.substr(0, last_line) + "#" : clean);
  TreeBuilder builder(clean);
  try {
    YAML::Parser parser(input);
    while (parser.HandleNextDocument(builder)) {
    }
  } catch (const YAML::Exception& error) {
    throw builder.At(error.mark, ExplainSyntax(error, clean));
  }
  return builder.TakeDocuments();
}

Json ParseYaml(const std::string& text) {
  std::vector<Json> documents = ParseYamlDocuments(text);
  return documents.empty() ? Json() : std::move(documents.front());
}

std::string FormatYaml(const Json& document) {
  YAML::Emitter out;
  Emit(document, out);
  return std::string(out.c_str()) + "\n";
}

}  // namespace datax
