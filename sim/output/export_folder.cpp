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

ExportFolder::File& ExportFolder::add(const std::string& name) {
  File& file = files_.emplace_back(path_, name);
  const std::string path = path_ + "/" + name;
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored) &&
      !earlier_.contains(checksum_line(digest_of_export(path), name))) {
    throw bad_input("'" + printable(path) +
                    "' is not as an earlier export is known to have left it; remove it, or give -o another folder");
  }
  return file;
}

void ExportFolder::commit() {
  OutputFile checksums(path_ + checksums_name);
  for (File& file : files_) {
    file.file_.flush();
    checksums.write(checksum_line(file.digest_, file.name_) + "\n");
  }
  checksums.flush();
  for (File& file : files_) file.file_.commit();
  checksums.commit();
}

}  // namespace fabricheck
