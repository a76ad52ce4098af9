#include "common/line_reader.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <boost/nowide/utf/convert.hpp>
#include <cstring>

#include "common/error.hpp"
#include "common/inputs.hpp"
#include "common/pinned_files.hpp"
#include "common/text.hpp"
#include "common/units.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t max_line_bytes = 16U << 20U;

}  // namespace

LineReader::LineReader(const std::string& path)
    : name_(path == "-" ? "<stdin>" : printable(path)), file_(path == "-" ? stdin : std::fopen(path.c_str(), "rbe")) {
  if (!file_) throw bad_input(system_failure("read", path));
  add_input(path);
}

LineReader::LineReader(std::string name, std::string contents) : name_(std::move(name)), raw_(std::move(contents)) {
  decode();
}

void LineReader::limit_to(std::size_t bytes) {
  limit_ = bytes;
  struct stat status {};
  if (file_ && fstat(fileno(file_.get()), &status) == 0) require_within_limit(static_cast<std::size_t>(status.st_size));
}

void LineReader::require_within_limit(std::size_t bytes) const {
  if (bytes > limit_) throw bad_input(name_ + ": the file is past the limit of " + format_size(limit_));
}

bool LineReader::next(std::string_view& line) {
  if (repeat_) {
    repeat_ = false;
    line = line_;
    return true;
  }
  const auto is_end = [](char c) { return c == '\n' || c == '\r' || c == '\0'; };
  std::size_t length = 0;
  do {
    const std::string_view rest = std::string_view(text_).substr(at_);
    length = static_cast<std::size_t>(std::find_if(rest.begin() + length, rest.end(), is_end) - rest.begin());
    if (length > max_line_bytes) throw bad_input(place(line_number_ + 1) + ": a line is past the limit of 16 MiB");
    if (length + 1 < rest.size()) break;  // one more byte tells CR from CRLF
  } while (refill());
  if (at_ == text_.size()) return false;

  ++line_number_;
  line = line_ = std::string_view(text_).substr(at_, length);
  at_ += length;
  line_was_ended_ = at_ < text_.size();
  if (line_was_ended_ && text_[at_] == '\0')
    throw bad_input(place() + ": this is not a text file (it has a NUL byte); if it is text, save it as UTF-8");
  if (line_was_ended_) at_ += text_.compare(at_, 2, "\r\n") == 0 ? 2U : 1U;
  return true;
}

bool LineReader::refill() {
  if (!file_) return false;
  text_.erase(0, at_);
  at_ = 0;
  const bool has_more = read_block();
  decode();
  return has_more;
}

std::string LineReader::bytes() && {
  while (read_block()) {
  }
  return std::move(raw_);
}

bool LineReader::read_block() {
  const std::size_t kept = raw_.size();
  raw_.resize(kept + file_block_bytes);
  const std::size_t got = std::fread(&raw_[kept], 1, file_block_bytes, file_.get());
  if (std::ferror(file_.get()) != 0) throw bad_input(system_failure("read", name_));
  raw_.resize(kept + got);
  require_pinned_block(name_, bytes_read_, std::string_view(raw_).substr(kept));
  require_within_limit(bytes_read_ += got);
  return got > 0;
}

void LineReader::decode() {
  if (encoding_ == Encoding::unknown) {
    encoding_ = Encoding::utf8;
    if (raw_.starts_with("\xff\xfe")) encoding_ = Encoding::utf16_little;
    if (raw_.starts_with("\xfe\xff")) encoding_ = Encoding::utf16_big;
    for (const std::string_view mark : {"\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"}) {
      if (raw_.starts_with(mark)) raw_.erase(0, mark.size());
    }
  }
  if (encoding_ == Encoding::utf8) {
    text_ += raw_;
    raw_.clear();
    return;
  }
  std::u16string units(raw_.size() / 2, 0);
  std::memcpy(units.data(), raw_.data(), 2 * units.size());
  if ((encoding_ == Encoding::utf16_big) != (std::endian::native == std::endian::big)) {
    for (char16_t& unit : units) unit = __builtin_bswap16(unit);
  }
  // The first half of a surrogate pair waits for the second.
  if (!units.empty() && boost::nowide::utf::utf_traits<char16_t>::trail_length(units.back()) > 0) units.pop_back();
  text_ += boost::nowide::utf::convert_string<char>(units.data(), units.data() + units.size());
  raw_.erase(0, 2 * units.size());
}

}  // namespace fabricheck
