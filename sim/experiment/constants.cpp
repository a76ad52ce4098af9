// The keys of the user's constants.
#include <fmt/format.h>

#include <set>

#include "common/text.hpp"
#include "sim/experiment/sections.hpp"

namespace fabricheck {
namespace {

// In seconds, bytes, bytes per second or watts.
double parse_constant(std::string_view text) {
  const bool is_negative = (text = trim(text)).starts_with('-');
  if (is_negative) text.remove_prefix(1);
  using Parse = double (*)(std::string_view);
  constexpr std::array<Parse, 5> parsers{parse_fraction,
                                         [](std::string_view own) { return parse_duration(own).seconds; },
                                         [](std::string_view own) { return real(parse_size(own)); },
                                         [](std::string_view own) { return parse_bandwidth(own).bytes_per_second; },
                                         [](std::string_view own) { return parse_power(own).watts; }};
  std::set<double> values;
  for (const Parse parse : parsers) {
    try {
      values.insert(parse(text));
    } catch (const Error&) {
      continue;  // it is not of this kind
    }
  }
  if (values.empty()) require_decimal_point(text);
  if (values.empty())
    throw bad_input(in_quotes(text) + " is no number, time, size, speed or power, such as 3, 1us, 4KiB or 50GB/s");
  const bool ends_in_prefix = std::string_view("kmgtp").find(lower(text).back()) != std::string_view::npos;
  if (values.size() > 1 || ends_in_prefix)
    throw bad_input(in_quotes(text) + " is ambiguous; write the whole unit, as in 1GB, 1GiB, 1Gbps or 1ms");
  return is_negative ? -*values.begin() : *values.begin();
}

}  // namespace

KeySection constant_section() {
  return {"Constants",
          {{"constants.*", KeyType::text,
            "A number, time, size, speed or power, which formulas get in seconds, bytes and watts"}}};
}

Record read_constants(KeyReader& keys) {
  Record constants;
  for (const std::string& item : keys.named_items("constants")) {
    const std::string name = item.substr(item.find('.') + 1);
    try {
      const std::optional<std::string> text = keys.text(item);
      if (!can_name_variable(name))
        throw bad_input("a constant's name is letters, digits and _, and not that of a function");
      if (text) constants.push_back({name, parse_constant(*text)});
    } catch (const Error& error) {
      keys.fail(item, error.what());
    }
  }
  return constants;
}

}  // namespace fabricheck
