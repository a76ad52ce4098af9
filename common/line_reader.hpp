// Reading a text file line by line. Every input goes through it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/files.hpp"

namespace fabricheck {

// Streams a text file as UTF-8, with any kind of line end. A file with the byte-order mark of UTF-16 is converted. The
// path "-" is standard input.
class LineReader {
 public:
  explicit LineReader(const std::string& path);
  LineReader(std::string name, std::string contents);

  // The next line, without its end. The view holds until the next call.
  bool next(std::string_view& line);

  // Refuses a file of more than so many bytes: at once if its size is known, and otherwise when they have been read.
  void limit_to(std::size_t bytes);

  // For a file that is no text: all its bytes, as they are.
  std::string bytes() &&;

  // Makes `next` give the last line once more.
  void unread() { repeat_ = true; }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t line_number() const { return line_number_; }
  [[nodiscard]] std::size_t bytes_read() const { return bytes_read_; }
  [[nodiscard]] std::string place() const { return place(line_number_); }
  [[nodiscard]] std::string place(std::size_t line) const { return name_ + ":" + std::to_string(line); }

  // False if the file ended in the middle of the last line read.
  [[nodiscard]] bool line_was_ended() const { return line_was_ended_; }

 private:
  enum class Encoding { unknown, utf8, utf16_little, utf16_big };

  bool refill();
  bool read_block();
  void decode();
  void require_within_limit(std::size_t bytes) const;

  std::string name_;
  FileHandle file_;
  Encoding encoding_ = Encoding::unknown;
  std::string raw_, text_;
  std::size_t at_ = 0, line_number_ = 0, bytes_read_ = 0, limit_ = SIZE_MAX;
  std::string_view line_;
  bool repeat_ = false, line_was_ended_ = true;
};

}  // namespace fabricheck
