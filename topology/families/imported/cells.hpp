// The speeds in a `cables` file, as spreadsheets hold them and people type them. Errors give the cause; callers add the
// place.
#pragma once

#include "topology/families/imported/inventory.hpp"

namespace fabricheck {

// The unit in a title such as "Speed (Gb/s)": empty for a bare "Speed", and nothing if the title is not of a speed.
std::optional<std::string> speed_unit_in(std::string_view title);

// A speed as an experiment has it, or a bare number of the column's unit. A cell such as "n/a" has none.
CableSpeed speed_in_cell(std::string_view cell, const std::string& unit);

// Joins a width such as 2x to the speed in `cell`. `is_of_cable` says that a number there is not the speed of one lane.
void apply_width(CableSpeed& speed, std::string_view cell, std::string_view width, bool is_of_cable);

}  // namespace fabricheck
