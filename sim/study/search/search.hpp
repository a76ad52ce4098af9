// Finds the design of a sweep that has the least objective and meets the constraints, with as few replays as prove it.
#pragma once

#include "sim/study/search/design_check.hpp"
#include "sim/study/search/like_sizes.hpp"
#include "sim/study/sweep/sweep.hpp"

namespace fabricheck {

struct SearchOptions {
  bool replays_all = false;
  unsigned workers = 1;
  TaskLimits limits;
  bool retries_failed = false;
};

class Search {
 public:
  // Sizes and prices every design. Throws if the file has a mistake. The sweep must outlive it.
  Search(const Sweep& sweep, Feedback feedback);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  // The sweep must be pinned by now. If there is a folder, it supplies the replays that it has and keeps the others.
  SearchResult run(const Folder* folder, const SearchOptions& options) &&;

 private:
  void add_design(Count point);

  const Sweep& sweep_;
  Feedback feedback_;
  std::string name_;
  SearchSpec spec_;
  std::vector<DesignCheck> checks_;
  LikeSizes sizes_;
};

}  // namespace fabricheck
