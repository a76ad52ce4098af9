// Keeps a search from ranking designs of different sizes, unless the sweep itself gives them those sizes.
#pragma once

#include <compare>
#include <map>
#include <string>

#include "common/config/yaml.hpp"
#include "sim/study/search/result.hpp"

namespace fabricheck {

class LikeSizes {
 public:
  // Throws if an earlier design writes the same for the keys that give a size, and has another size all the same,
  // or if it has another size and gives it in another way.
  void add(const Document& document, const Design& design);

 private:
  struct Seen {
    std::string name;
    Count size;
    std::string kind{};
  };
  // How a design gives its size.
  struct Way {
    std::string_view key;
    std::string kind;
    bool writes_per_server;
    Count per_server;  // 0 unless the key is `fabric.servers`

    auto operator<=>(const Way&) const = default;
  };
  // By what the keys of the size say, and then by what `accelerators_per_server` says.
  using Sizes = std::map<std::string, std::map<std::string, Seen>>;

  static const Seen* find_unlike(Sizes& sizes, const std::string& written, const std::string& per_server,
                                 const Seen& own);

  void compare_ways(const Document& document, const Seen& own);

  Sizes accelerators_, ranks_;
  std::map<Way, std::map<Count, std::string>> ways_;  // the first design of each size
};

}  // namespace fabricheck
