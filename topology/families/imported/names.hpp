// From the descriptions in a dump to our names. Servers and switches have no blanks in theirs, since paths are written
// with blanks between their links.
#pragma once

#include <string>
#include <string_view>

namespace fabricheck {

// "node3 mlx5_0" or "node3:mlx5_0" gives the server node3 and its endpoint node3.mlx5_0; "MF0;leaf15:MQM9701/U1" gives
// leaf15.
std::string server_name(std::string_view description);
std::string endpoint_name(std::string_view description);
std::string switch_name(std::string_view description);

std::string joined_words(std::string_view text, std::string_view glue);

// The words are in lower case, and the description may be in any.
bool mentions(std::string_view description, std::initializer_list<std::string_view> words);

// What an adapter says of itself when nobody has told it its host's name.
bool is_generic(std::string_view description);

// The same for names that differ only in case or punctuation.
std::string loose_name(std::string_view name);

}  // namespace fabricheck
