#include "sim/study/sweep/earlier_work.hpp"

#include <fstream>

namespace fabricheck {

EarlierWork::EarlierWork(const Folder& folder, const Points& points, const std::function<bool(Count)>& is_ours,
                         bool retries)
    : is_done_(points.size()) {
  journals_ = scan_journals(folder, points, [&](const JournalEntry& entry) {
    const RecordHead& head = entry.head;
    if (!is_ours(head.point)) return;
    if (head.status == Status::check_failed) status_ = head.status;
    if (head.is_complete() || !retries) {
      is_done_[head.point] = true;
    } else if (!is_failure(head.status)) {
      JournalEntry& best = done_in_part_.try_emplace(head.point, entry).first->second;
      if (head.failed_rows < best.head.failed_rows) best = entry;
    }
  });
}

PointRecord EarlierWork::record(Count point) const {
  const auto found = done_in_part_.find(point);
  if (found == done_in_part_.end()) return {};
  const std::string& path = journals_[found->second.file];
  std::ifstream journal(path, std::ios::binary);
  return read_record(journal, path, found->second);
}

}  // namespace fabricheck
