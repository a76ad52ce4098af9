#include "sim/output/export_folder.hpp"

#include <array>
#include <filesystem>
#include <fstream>

#include "common/error.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr const char* checksums_name = "/.fabricheck-checksums";

Digest digest_of_export(const std::string& path) {
  Digest digest;
  std::ifstream stream(path, std::ios::binary);
  std::array<char, 1U << 16U> block{};
  while (stream.read(block.data(), block.size()).gcount() > 0)
    digest.add({block.data(), static_cast<std::size_t>(stream.gcount())});
  return digest;
}

std::string checksum_line(const Digest& digest, const std::string& name) { return digest.hex() + " " + name; }

}  // namespace

void ExportFolder::File::write(std::string_view text) {
  file_.write(text);
  digest_.add(text);
}

ExportFolder::ExportFolder(std::string path) : path_(std::move(path)) {
  std::error_code error;
  std::filesystem::create_directories(path_, error);
  if (error) throw bad_input(fmt::format("cannot make the folder {}: {}", in_quotes(path_), error.message()));
  std::ifstream checksums(path_ + checksums_name);
  for (std::string line; std::getline(checksums, line);) earlier_.insert(line);
}

void ExportFolder::require_ours(const File& file) const {
  const std::string path = path_ + "/" + file.name_;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return;
  const Digest found = digest_of_export(path);
  if (found.hex() == file.digest_.hex() || earlier_.contains(checksum_line(found, file.name_))) return;
  throw bad_input("'" + printable(path) +
                  "' is not as fabricheck is known to have left it; remove it, or give another folder");
}

ExportFolder::File& ExportFolder::add(const std::string& name) {
  require_ours(files_.emplace_back(path_, name));
  return files_.back();
}

void ExportFolder::add(const std::string& name, std::string_view text) {
  files_.emplace_back(path_, name).write(text);
  require_ours(files_.back());
}

void ExportFolder::commit() {
  OutputFile checksums(path_ + checksums_name);
  for (File& file : files_) {
    file.file_.flush();
    checksums.write(checksum_line(file.digest_, file.name_) + "\n");
    std::erase_if(earlier_, [&file](const std::string& line) { return line.substr(line.find(' ') + 1) == file.name_; });
  }
  for (const std::string& line : earlier_) checksums.write(line + "\n");  // of the files that stay as they are
  checksums.flush();
  for (File& file : files_) file.file_.commit();
  checksums.commit();
}

}  // namespace fabricheck
