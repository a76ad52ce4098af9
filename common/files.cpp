#include "common/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "common/error.hpp"
#include "common/inputs.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

std::string folder_of(const std::string& path) {
  const std::filesystem::path parent = std::filesystem::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

std::string temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

bool is_stream(const std::string& path) {
  struct stat status {};
  return path == "-" || path == "/dev/stdout" || (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

// Opens a new hidden file in `folder`, and gives its name.
FileHandle open_draft(const std::string& folder, std::string& name) {
  name = folder + "/.fabricheck-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  return FileHandle(descriptor < 0 ? nullptr : fdopen(descriptor, "w+b"));
}

FileHandle open_nameless(const std::string& folder) {
  std::string name;
  FileHandle file = open_draft(folder, name);
  if (file) unlink(name.c_str());
  return file;
}

void put(std::FILE* file, std::string_view text, const std::string& name) {
  if (std::fwrite(text.data(), 1, text.size(), file) != text.size()) throw unfinished(system_failure("write", name));
}

void read_from_start(std::FILE* file, const std::string& name, const std::function<void(std::string_view)>& take) {
  std::array<char, 1U << 16U> block{};
  std::rewind(file);
  while (const std::size_t got = std::fread(block.data(), 1, block.size(), file)) take({block.data(), got});
  if (std::ferror(file) != 0) throw unfinished(system_failure("read back", name));
}

std::string descriptor_path(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

// The permissions that `path` has, or would get if it were created now.
mode_t mode_for(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return status.st_mode & 0777U;
  const mode_t mask = umask(0);
  umask(mask);
  return 0666U & ~mask;
}

// Renaming needs no permission on the file that it replaces, and root may write to any.
void require_not_read_only(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || ((status.st_mode & S_IWUSR) != 0 && access(path.c_str(), W_OK) == 0)) return;
  throw bad_input("cannot write '" + printable(path) +
                  "': it is read-only; choose another name, remove it, or make it writable with chmod u+w");
}

}  // namespace

std::string system_failure(std::string_view action, const std::string& path) {
  const std::string cause = std::strerror(errno);
  return "cannot " + std::string(action) + " '" + printable(path) + "': " + cause;
}

void FileCloser::operator()(std::FILE* file) const {
  if (file != stdin && file != stdout) static_cast<void>(std::fclose(file));
}

OutputFile::OutputFile(std::string path) : path_(std::move(path)), is_stream_(is_stream(path_)) {
  std::error_code ignored;
  if (path_.empty() || std::filesystem::is_directory(path_, ignored)) {
    throw bad_input("cannot write " + in_quotes(path_) + ": it is a folder, not a file");
  }
  require_not_input(path_);
  if (is_stream_) {
    file_ = open_nameless(temporary_folder());
  } else {
    require_not_read_only(path_);
    if (std::filesystem::is_symlink(path_, ignored) && std::filesystem::exists(path_, ignored)) {
      path_ = std::filesystem::canonical(path_).string();
    }
    // A nameless draft leaves nothing behind even if we are killed. Not every file system has them.
    const int descriptor = open(folder_of(path_).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (descriptor >= 0) file_.reset(fdopen(descriptor, "w+b"));
    if (!file_ || access(descriptor_path(descriptor).c_str(), F_OK) != 0) {
      file_ = open_draft(folder_of(path_), draft_path_);
    }
  }
  if (!file_) throw bad_input(system_failure("write", path_));
}

OutputFile::~OutputFile() {
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
}

void OutputFile::write(std::string_view text) { put(file_.get(), text, path_); }

void OutputFile::flush() {
  if (std::fflush(file_.get()) != 0 || (!is_stream_ && fsync(fileno(file_.get())) != 0)) {
    throw unfinished(system_failure("write", path_));
  }
}

void OutputFile::commit(Existing existing) {
  flush();
  if (is_stream_) {
    const FileHandle stream(path_ == "-" || path_ == "/dev/stdout" ? stdout : std::fopen(path_.c_str(), "wbe"));
    if (!stream) throw unfinished(system_failure("write", path_));
    read_from_start(file_.get(), path_, [&](std::string_view block) { put(stream.get(), block, path_); });
    if (std::fflush(stream.get()) != 0) throw unfinished(system_failure("write", path_));
    return;
  }
  const int descriptor = fileno(file_.get());
  fchmod(descriptor, mode_for(path_));
  if (draft_path_.empty()) {
    const bool have_name = open_draft(folder_of(path_), draft_path_) && unlink(draft_path_.c_str()) == 0;
    if (!have_name ||
        linkat(AT_FDCWD, descriptor_path(descriptor).c_str(), AT_FDCWD, draft_path_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw unfinished(system_failure("write", path_));
    }
  }
  if (existing == Existing::keep) {
    // A link is the one way to create a whole file exclusively on NFS. Where there are no links, rename has to do.
    if (link(draft_path_.c_str(), path_.c_str()) == 0 || access(path_.c_str(), F_OK) == 0) return;
  }
  if (std::rename(draft_path_.c_str(), path_.c_str()) != 0) throw unfinished(system_failure("write", path_));
  draft_path_.clear();
}

ScratchFile::ScratchFile(const std::string& neighbour)
    : folder_(is_stream(neighbour) ? temporary_folder() : folder_of(neighbour)), file_(open_nameless(folder_)) {
  if (!file_) throw unfinished(system_failure("make a temporary file in", folder_));
}

void ScratchFile::write(std::string_view text) { put(file_.get(), text, folder_); }

void ScratchFile::flush() {
  if (std::fflush(file_.get()) != 0) throw unfinished(system_failure("write", folder_));
}

void ScratchFile::read_all(const std::function<void(std::string_view)>& take) {
  read_from_start(file_.get(), folder_, take);
}

}  // namespace fabricheck
