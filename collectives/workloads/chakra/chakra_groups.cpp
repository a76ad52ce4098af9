#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "collectives/workloads/chakra/chakra.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t max_groups_bytes = std::size_t{64} << 20U;

std::vector<Rank> members_in(const nlohmann::json& list, const std::string& group) {
  const auto is_rank = [](const nlohmann::json& item) {
    return item.is_number_unsigned() && item.get<Count>() < max_program_ranks;
  };
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_rank))
    throw bad_input(fmt::format("the group {} is no list of ranks", in_quotes(group)));
  std::vector<Rank> members;
  for (const nlohmann::json& item : list) members.push_back(Rank{item.get<std::uint32_t>()});
  return members;
}

}  // namespace

ChakraGroups read_chakra_groups(LineReader& reader) {
  reader.limit_to(max_groups_bytes);
  std::string text;
  for (std::string_view line; reader.next(line);) text.append(line).push_back('\n');
  ChakraGroups groups;
  try {
    const auto refuse_repeats = [&groups](int depth, nlohmann::json::parse_event_t event, nlohmann::json& parsed) {
      if (depth > 2) throw bad_input("a group is a plain list of ranks");
      if (event == nlohmann::json::parse_event_t::key && !groups.try_emplace(parsed.get<std::string>()).second)
        throw bad_input("the group " + in_quotes(parsed.get<std::string>()) + " is given twice");
      return true;
    };
    const auto json = nlohmann::json::parse(text, refuse_repeats);
    if (!json.is_object()) throw bad_input(R"(it must map names to ranks, as in {"1": [0, 1], "2": [2, 3]})");
    for (const auto& [name, list] : json.items()) groups[name] = members_in(list, name);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view why = error.what();
    throw bad_input(reader.name() + ": this is not JSON:" + printable(why.substr(why.find(']') + 1, 200)));
  } catch (const Error& error) {
    throw bad_input(reader.name() + ": " + error.what());
  }
  return groups;
}

// The inputs are a Python list with one text in it, and that is JSON.
ChakraGroups groups_in_metadata(const std::string& inputs) {
  const std::size_t first = inputs.find("[{");
  const std::size_t last = inputs.rfind("}]");
  ChakraGroups groups;
  if (first == std::string::npos || last == std::string::npos || inputs.size() > max_groups_bytes) return groups;
  const auto json = nlohmann::json::parse(inputs.substr(first, last + 2 - first), nullptr, false);
  if (!json.is_array()) return groups;
  for (const nlohmann::json& entry : json) {
    if (!entry.contains("pg_name") || !entry.contains("ranks") || !entry.at("pg_name").is_string()) continue;
    const std::string name = entry.at("pg_name");
    groups[name] = members_in(entry.at("ranks"), name);
  }
  return groups;
}

}  // namespace fabricheck
