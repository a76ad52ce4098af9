// The columns of synthetic traffic that other code reads back.
#pragma once

namespace fabricheck::column {

inline constexpr const char* saturated = "saturated";

}  // namespace fabricheck::column
