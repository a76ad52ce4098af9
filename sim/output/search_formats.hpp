// A SearchResult in each of the three formats.
#pragma once

#include <string>

#include "common/config/axes.hpp"
#include "common/config/node.hpp"
#include "common/table/table.hpp"
#include "sim/study/search/result.hpp"

namespace fabricheck {

std::string search_as_table(const SearchResult& result, const Style& style);
std::string search_as_json(const SearchResult& result, const Node& experiment);
std::string search_as_csv(const SearchResult& result, const Points& points);

}  // namespace fabricheck
