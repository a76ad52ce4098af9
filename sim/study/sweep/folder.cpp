#include "sim/study/sweep/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <random>

#include "common/files.hpp"
#include "common/inputs.hpp"
#include "common/table/json.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr int folder_format = 1;
constexpr std::string_view manifest_name = "manifest.json";
constexpr std::string_view journal_prefix = "points-";
constexpr std::string_view journal_suffix = ".jsonl";
constexpr std::string_view late_input_prefix = "late-input-";

bool exists(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

std::string digest_text(const std::optional<std::string>& digest) {
  return "crc64:" + digest.value_or(unreadable_digest);
}

std::vector<std::string_view> replaceable_files() {
  std::vector<std::string_view> names(table_files.begin(), table_files.end());
  names.insert(names.end(), slurm_files.begin(), slurm_files.end());
  return names;
}

std::vector<std::string> files_named(const std::string& folder, std::string_view prefix, std::string_view suffix) {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(prefix) && name.ends_with(suffix)) files.push_back(entry.path().string());
  }
  std::sort(files.begin(), files.end());
  return files;
}

// Of several processes that do this at once, the first one's text stays.
void write_once(const std::string& path, const std::string& text) {
  OutputFile file(path);
  file.write(text);
  file.commit(OutputFile::Existing::keep);
}

std::string first_line(const std::string& path) {
  std::ifstream stream(path);
  std::string line;
  if (!std::getline(stream, line)) throw unfinished(system_failure("read", path));
  return line;
}

// Names the first key in which two experiments differ, with both its values.
std::string difference_of(const Json& then, const Json& now, const std::string& path) {
  const auto under = [](const Json& map, const std::string& key) { return map.value(key, Json()); };
  const auto shown = [](const Json& value) {
    return value.is_null() ? "not set" : in_quotes(replace_all(std::string(trim(json_text(value, -1))), "\"", ""));
  };
  if ((then.is_object() || then.is_null()) && (now.is_object() || now.is_null())) {
    const Json old_keys = then.is_null() ? Json::object() : then;
    const Json new_keys = now.is_null() ? Json::object() : now;
    for (const Json* side : {&new_keys, &old_keys}) {
      for (const auto& item : side->items()) {
        if (under(old_keys, item.key()) != under(new_keys, item.key()))
          return difference_of(under(old_keys, item.key()), under(new_keys, item.key()),
                               path + (path.empty() ? "" : ".") + item.key());
      }
    }
    if (!old_keys.empty()) return "the keys of " + printable(path) + " are in another order";
  }
  return fmt::format("{} is {} there and {} here", printable(path), shown(then), shown(now));
}

void write_manifest(const std::string& folder, const Snapshot& snapshot, const Node& resolved, Count points) {
  const std::string path = folder + "/" + std::string(manifest_name);
  for (const std::string_view name : replaceable_files()) {
    // Another shard writes the manifest before any of these.
    if (exists(folder + "/" + std::string(name)) && !exists(path)) {
      throw bad_input(fmt::format("{} is no sweep's folder, but has a file {} that a sweep would replace",
                                  in_quotes(folder), name));
    }
  }
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw bad_input(fmt::format("cannot make the folder {}: {}", in_quotes(folder), error.message()));

  Json manifest = new_output();
  manifest["format"] = folder_format;
  manifest["identity"] = snapshot.identity;
  manifest["revision"] = current_revision;
  manifest["points"] = points;
  manifest["experiment"] = json_of(resolved);
  manifest["input"] = Json::parse(snapshot.text);
  manifest["input_files"] = Json::object();
  for (const auto& [file, fingerprint] : snapshot.fingerprints)
    manifest["input_files"][file] = digest_text(fingerprint.digest);
  write_once(path, json_text(manifest));
}

}  // namespace

Folder::Folder(std::string path) : path_(std::move(path)) {
  std::ifstream stream(file(manifest_name));
  if (!stream) throw bad_input(in_quotes(path_) + " holds no sweep: " + system_failure("read", file(manifest_name)));
  try {
    const Json manifest = parse_json(stream);
    if (manifest.at("format").get<int>() > folder_format || manifest.value("revision", 0U) > current_revision) {
      throw bad_input(fmt::format("{} was written by the later fabricheck {}; use that one", in_quotes(path_),
                                  manifest.at("version").get<std::string>()));
    }
    name_ = manifest.at("experiment").at("name");
    origin_.revision = manifest.value("revision", 0U);
    origin_.had_simgrid = origin_.revision == 0 && manifest.value("has_simgrid", true);
    identity_ = manifest.at("identity");
    version_ = manifest.at("version");
    input_ = json_text(manifest.at("input"));
    input_files_ = manifest.value("input_files", input_files_);
  } catch (const Json::exception& error) {
    throw bad_input(fmt::format("{} is not a sweep's manifest: {}", in_quotes(file(manifest_name)), error.what()));
  }
  add_input(file(manifest_name));
  for (const auto& [input, digest] : input_files_) add_input(input);
}

Folder Folder::create(const std::string& path, const Snapshot& snapshot, const Node& resolved, Count points) {
  if (!exists(path + "/" + std::string(manifest_name))) write_manifest(path, snapshot, resolved, points);
  Folder folder(path);
  if (folder.identity() != snapshot.identity) folder.require_same_experiment(snapshot);
  folder.is_open_for_running_ = true;
  return folder;
}

SweepOrigin Folder::origin_at(const std::string& path) {
  return !path.empty() && exists(path + "/" + std::string(manifest_name)) ? Folder(path).origin() : SweepOrigin();
}

// The identities differ, which is right only if files have appeared that the sweep began without. The manifest is never
// rewritten, so the digest of each goes into a file of its own.
void Folder::require_same_experiment(const Snapshot& snapshot) const {
  const auto refusal = [this](const std::string& difference, std::string_view remedy) {
    return bad_input(
        fmt::format("{} holds the sweep of another experiment: {}. Nothing was changed; {}choose another --out",
                    in_quotes(path_), difference, remedy));
  };
  const Template then = template_of(snapshot_document(input_));
  const Template now = template_of(snapshot_document(snapshot.text));
  const std::string other_key = fmt::format("a key differs from what its {} records", manifest_name);
  if (then.keys != now.keys) throw refusal(difference_of(parse_json(then.keys), parse_json(now.keys), ""), "");
  if (then.files.size() != now.files.size()) throw refusal(other_key, "");

  std::vector<std::size_t> late;
  const auto require_digest = [&](std::size_t i, const std::string& recorded) {
    const Fingerprint& found = snapshot.fingerprints.at(now.files[i]);
    if (digest_text(found.digest) == recorded) return;
    if (!found.digest) throw bad_input(found.failure + "; the sweep in " + in_quotes(path_) + " needs it to go on");
    throw refusal("the input file '" + printable(now.files[i]) + "' has changed since it began",
                  "restore the file, or ");
  };
  for (std::size_t i = 0; i < now.files.size(); ++i) {
    const auto recorded = input_files_.find(then.files[i]);
    if (recorded == input_files_.end() || !snapshot.fingerprints.contains(now.files[i])) throw refusal(other_key, "");
    if (recorded->second != digest_text({})) {
      require_digest(i, recorded->second);
    } else if (snapshot.fingerprints.at(now.files[i]).digest) {
      if (!is_same_file(then.files[i], now.files[i])) throw refusal(other_key, "");
      late.push_back(i);
    }
  }
  for (const std::size_t i : late) {
    const std::string record = file(fmt::format("{}{}", late_input_prefix, i));
    if (!exists(record)) write_once(record, digest_text(snapshot.fingerprints.at(now.files[i]).digest) + "\n");
    require_digest(i, first_line(record));
  }
}

void Folder::protect() const {
  for (const std::string_view name : replaceable_files()) add_input(file(name));
  for (const std::string& path : journals()) add_input(path);
  for (const std::string& path : files_named(path_, late_input_prefix, "")) add_input(path);
}

void Folder::require_not_ours(const std::string& path) const {
  std::vector<std::string> ours = journals();
  for (const std::string_view name : replaceable_files()) ours.push_back(file(name));
  if (std::ranges::any_of(ours, [&path](const std::string& own) { return is_same_file(path, own); }))
    throw bad_input(in_quotes(path) + " is a file of the sweep's folder; choose another name");
}

std::vector<std::string> Folder::journals() const { return files_named(path_, journal_prefix, journal_suffix); }

std::string Folder::new_journal() const {
  return file(fmt::format("{}{:016x}-{:08x}{}", journal_prefix,
                          std::chrono::system_clock::now().time_since_epoch().count(), std::random_device()(),
                          journal_suffix));
}

Document Folder::experiment() const {
  Document document = snapshot_document(input_);
  const std::string path = file(figures_file);
  if (!exists(path)) return document;
  const Document later = parse_yaml(first_line(path), {std::make_shared<const std::string>(path)});
  document.root = with_value(document.root, "figures", later.root, later.place);
  return document;
}

void Folder::set_figures(const Document& document) const {
  const auto figures_of = [](const Document& one) {
    const Entry* entry = one.root->find("figures");
    return entry == nullptr ? Json::array() : json_of(*entry->value);
  };
  if (figures_of(document) == figures_of(experiment())) return;
  OutputFile out(file(figures_file));
  out.write(json_text(figures_of(document), -1));
  out.commit();
}

std::optional<Count> Folder::shards() const {
  Count shards = 0;
  std::ifstream(file("shards")) >> shards;
  return shards > 0 && shards <= max_shards ? std::optional(shards) : std::nullopt;
}

void Folder::set_shards(Count shards) const {
  if (this->shards() == shards) return;
  OutputFile out(file("shards"));
  out.write(std::to_string(shards) + "\n");
  out.commit();
}

}  // namespace fabricheck
