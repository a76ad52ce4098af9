// Writing files, so that a failure leaves neither half a file nor a spoilt older one.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace fabricheck {

// "cannot `action` 'path': " and what errno says.
std::string system_failure(std::string_view action, const std::string& path);

struct FileCloser {
  void operator()(std::FILE* file) const;
};
using FileHandle = std::unique_ptr<std::FILE, FileCloser>;

// A file that appears whole on `commit`, or not at all: until then, whatever had its name stays as it was.
// A read-only file is refused.
// A pipe or a device cannot be replaced, and gets the bytes on `commit`; so does "-", standard output.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view text);

  // Makes sure that everything written has reached the disk, without giving it its name yet.
  void flush();

  enum class Existing { replace, keep };
  void commit(Existing existing = Existing::replace);

 private:
  std::string path_, draft_path_;
  FileHandle file_;
  bool is_stream_ = false;
};

// A nameless file, which a child process can fill for its parent.
class ScratchFile {
 public:
  // It lives beside `neighbour` if it can, since a node's temporary folder is often small.
  explicit ScratchFile(const std::string& neighbour);

  void write(std::string_view text);
  void flush();
  void read_all(const std::function<void(std::string_view)>& take);

 private:
  std::string folder_;
  FileHandle file_;
};

}  // namespace fabricheck
