#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/strings.h"
#include "core/job/job_file.h"
#include "runner/cli/commands.h"
#include "runner/cli/output.h"
#include "runner/cli/secret_mover.h"

namespace datax {
namespace {

// The nearest name that Kubernetes allows, which may be empty.
std::string ObjectName(std::string_view wish) {
  constexpr size_t kLongest = 63;
  std::string name;
  for (const char c : ToLower(wish)) {
    if (IsLetter(c) || IsDigit(c)) {
      name += c;
    } else if (!name.empty() && !name.ends_with('-')) {
      name += '-';
    }
  }
  name.resize(std::min(name.size(), kLongest));
  if (name.ends_with('-')) name.pop_back();
  return name;
}

std::string ChooseName(const std::string& given, std::string_view option, const std::string& fallback) {
  if (given.empty()) return fallback.empty() ? "job" : fallback;
  const auto is_label = [](const std::string& part) {
    return !part.empty() && !part.starts_with('-') && !part.ends_with('-') &&
           std::ranges::all_of(part, [](char c) { return (c >= 'a' && c <= 'z') || IsDigit(c) || c == '-'; });
  };
  if (!std::ranges::all_of(Split(given, '.'), is_label)) {
    throw Fatal("{} takes lower-case letters, digits and dashes, not {}", option, Excerpt(given));
  }
  return given;
}

// A Secret's keys allow fewer characters than a variable's name.
std::string SecretKey(const std::string& variable) {
  std::string key;
  for (const char c : variable) {
    const bool allowed = IsWordCharacter(c) || c == '.' || c == '-';
    key += allowed ? std::string(1, c) : fmt::format("{:02X}", static_cast<unsigned char>(c));
  }
  return key;
}

Json Params(const ShareableJob& job, const std::string& secret_name) {
  Json params = Json::array();
  for (const auto& [name, value] : job.plain) params.push_back({{"name", name}, {"value", value}});
  for (const auto& [name, origin] : job.secret) {
    const Json reference = {{"name", secret_name}, {"key", SecretKey(name)}};
    params.push_back({{"name", name}, {"valueFrom", {{"secretKeyRef", reference}}}});
  }
  return params;
}

std::string SecretAdvice(const ShareableJob& job, const std::string& secret_name) {
  std::string text = "The job needs a Secret. Write a file of these lines, with the values filled in:\n\n";
  for (const auto& [name, origin] : job.secret) text += fmt::format("  {}=<{}>\n", SecretKey(name), origin);
  return text + fmt::format("\nThen run: kubectl create secret generic {} --from-env-file=FILE\n", secret_name);
}

}  // namespace

int ManifestCommand(const JobSource& source, const ManifestOptions& options) {
  const std::string name =
      ChooseName(options.name, "--name", ObjectName(std::filesystem::path(source.path).stem().string()));
  const std::string secret_name = ChooseName(options.secret, "--secret", name);
  Json document = ReadJobDocument(source.path);
  if (IsManifest(document)) throw Fatal("{} is a DataXJob already", source.path);

  const Variables all_values = source.ReadVariables(false);
  const ShareableJob job = WithContext(source.path, [&] {
    all_values.ResolveUnquoted(document);
    Json spec;
    for (const char* key : {"job", "core", "common"}) {
      if (document[key].is_object()) spec[key] = std::move(document[key]);
    }
    if (!spec.contains("job") || !spec["job"].contains("content")) throw Fatal("job.content is required");
    return MoveSecretsOut(std::move(spec), JobSource{.params = source.params}.ReadVariables(false), all_values);
  });

  Json manifest = {{"apiVersion", "datax.io/v1alpha1"}, {"kind", "DataXJob"}, {"metadata", {{"name", name}}}};
  manifest["spec"] = *job.document;
  if (Json params = Params(job, secret_name); !params.empty()) manifest["spec"]["params"] = std::move(params);
  Print(FormatYaml(manifest));
  if (!job.secret.empty()) std::fputs(SecretAdvice(job, secret_name).c_str(), stderr);
  return kExitOk;
}

}  // namespace datax
