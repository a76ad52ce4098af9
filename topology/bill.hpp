// What follows from a parts list: the things to buy, their power and their cost.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/record.hpp"
#include "topology/parts.hpp"

namespace fabricheck {

// The list with its totals, optics and power, and its cost if the spec has prices, under their names in the output.
// The power and the cost are null unless those of all the items are known.
Record parts_record(const Parts& parts, const FabricSpec& spec);

// Every field that the record can have in a fabric of these kinds.
Record parts_columns(const Kinds& kinds);

// A row for each item, tier and speed. The power and the cost are those of the whole row.
std::vector<Record> bill_records(const Parts& parts, const FabricSpec& spec);

// Adds the items that have no price to `names`, each once. It adds none if the spec has no prices at all.
void add_unpriced(const Parts& parts, const FabricSpec& spec, std::vector<std::string>& names);

// A sentence on those items, if there are any.
std::optional<std::string> name_unpriced(const std::vector<std::string>& names);
std::optional<std::string> name_unpriced(const Parts& parts, const FabricSpec& spec);

// Throws if the formula names the cost or the power, and some item lacks its own.
void require_totals(std::string_view formula, const Parts& parts, const FabricSpec& spec);

// Why the list has no power, or no cost.
std::vector<std::string> notes_on_bill(const Parts& parts, const FabricSpec& spec);

}  // namespace fabricheck
