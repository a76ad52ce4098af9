// Ports as people write them: 3, Port 3, swp1s0 or 1/1/1.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fabricheck {

// The 3 of 3, 03, 3.0, Port 3, IB Port 3, p3 or swp3. Nothing for any other name, or for a number above 999,999,999.
std::optional<std::uint32_t> port_number(std::string_view text);

// The same for all the spellings of one port.
std::string port_key(std::string_view text);

}  // namespace fabricheck
