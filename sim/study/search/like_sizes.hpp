// Keeps a search from ranking designs of different sizes, unless the sweep itself gives them those sizes.
#pragma once

#include <map>
#include <string>

#include "common/config/yaml.hpp"
#include "sim/study/search/result.hpp"

namespace fabricheck {

class LikeSizes {
 public:
  // Throws if an earlier design writes the same for the keys that give a size, and has another size all the same.
  void add(const Document& document, const Design& design);

 private:
  struct Seen {
    std::string name;
    Count size;
  };
  // By what the keys of the size say, and then by what `accelerators_per_server` says.
  using Sizes = std::map<std::string, std::map<std::string, Seen>>;

  static const Seen* find_unlike(Sizes& sizes, const std::string& written, const std::string& per_server, Seen own);

  Sizes accelerators_, ranks_;
};

}  // namespace fabricheck
