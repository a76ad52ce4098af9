// A folder of files whose names the user did not choose. It keeps their checksums, so that a later export replaces only
// what an earlier one wrote and nobody has changed.
#pragma once

#include <deque>
#include <set>
#include <string>

#include "common/digest.hpp"
#include "common/files.hpp"

namespace fabricheck {

class ExportFolder {
 public:
  class File {
   public:
    File(const std::string& folder, std::string name) : name_(std::move(name)), file_(folder + "/" + name_) {}
    void write(std::string_view text);

   private:
    friend ExportFolder;
    std::string name_;
    OutputFile file_;
    Digest digest_;
  };

  // Makes the folder if there is none.
  explicit ExportFolder(std::string path);

  // Throws if the folder has another's file of that name.
  File& add(const std::string& name);

  // The same for a file whose text is known, which may also replace a file that has this very text.
  void add(const std::string& name, std::string_view text);

  // No file is replaced before this.
  void commit();

 private:
  void require_ours(const File& file) const;

  std::string path_;
  std::set<std::string> earlier_;  // the lines of the checksums
  std::deque<File> files_;
};

}  // namespace fabricheck
