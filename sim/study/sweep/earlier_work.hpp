// What earlier runs of a sweep have left for this one to do.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "sim/study/sweep/journal.hpp"

namespace fabricheck {

class EarlierWork {
 public:
  // It looks only at the points that are ours. With `retries`, a point is not done while any of it has failed.
  EarlierWork(const Folder& folder, const Points& points, const std::function<bool(Count)>& is_ours, bool retries);

  [[nodiscard]] bool is_done(Count point) const { return is_done_[point]; }
  [[nodiscard]] Status status() const { return status_; }  // check_failed if any point is

  // Of a point that is not done. It has no rows unless some of them have results.
  [[nodiscard]] PointRecord record(Count point) const;

 private:
  std::vector<bool> is_done_;
  std::map<Count, JournalEntry> done_in_part_;
  std::vector<std::string> journals_;
  Status status_ = Status::fine;
};

}  // namespace fabricheck
