// A parsed XML file that knows the line of each element.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>

#include "common/arithmetic.hpp"
#include "common/line_reader.hpp"
#include "common/text.hpp"

namespace fabricheck {

class XmlFile {
 public:
  // Throws unless the rest of the reader's text is well-formed.
  explicit XmlFile(LineReader& reader) {
    for (std::string_view line; reader.next(line);) {
      line_starts_.resize(reader.line_number(), narrow(text_.size()));
      text_.append(line).push_back('\n');
    }
    const pugi::xml_parse_result parsed =
        document_.load_buffer_inplace(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
    if (parsed) return;
    const bool is_at_end = line_at(parsed.offset) + 1 >= line_starts_.size();
    throw bad_input(fmt::format("{}: this is not well-formed XML: {}{}", reader.place(line_at(parsed.offset)),
                                lower(parsed.description()), is_at_end ? "; is the file cut short?" : ""));
  }

  [[nodiscard]] pugi::xml_node top() const { return document_.document_element(); }
  [[nodiscard]] std::uint32_t line_of(pugi::xml_node node) const { return line_at(node.offset_debug()); }

 private:
  [[nodiscard]] std::uint32_t line_at(std::ptrdiff_t offset) const {
    return std::max(1U,
                    narrow(std::upper_bound(line_starts_.begin(), line_starts_.end(), offset) - line_starts_.begin()));
  }

  std::string text_;
  std::vector<std::uint32_t> line_starts_;
  pugi::xml_document document_;
};

}  // namespace fabricheck
