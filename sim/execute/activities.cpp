#include "sim/execute/activities.hpp"

#include "common/random.hpp"

namespace fabricheck {

std::vector<ActivityId> Activities::under_way() const {
  std::vector<ActivityId> ids;
  for (ActivityId id = 0; id < size_; ++id) {
    if ((*this)[id].rank != none) ids.push_back(id);
  }
  std::ranges::sort(ids, {},
                    [this](ActivityId id) { return std::pair((*this)[id].rank, narrow((*this)[id].operation)); });
  return ids;
}

Mailboxes::Address Mailboxes::address_of(ActivityId id) const {
  const Operation& operation = operation_of(id);
  const std::uint32_t rank = activities_[id].rank;
  if (operation.kind == Operation::Kind::send) return {rank, operation.peer_of(rank), operation.tag()};
  return {operation.peer_of(rank), rank, operation.tag()};
}

ActivityId Mailboxes::match(ActivityId id) {
  const Address address = address_of(id);
  const auto hash =
      static_cast<std::uint32_t>(scramble(scramble(Count{address.from} << 32U | address.to) + address.key));
  std::size_t at = wrapped(hash);
  while (entries_[at].newest != none && (entries_[at].hash != hash || address_of(entries_[at].newest) != address))
    at = wrapped(at + 1);

  Entry& entry = entries_[at];
  if (entry.newest == none) {
    entry = {hash, activities_[id].next = id};
    if (2 * ++used_ > entries_.size()) grow();
    return none;
  }
  const ActivityId oldest = activities_[entry.newest].next;
  if (operation_of(oldest).kind == operation_of(id).kind) {
    activities_[id].next = oldest;
    activities_[std::exchange(entry.newest, id)].next = id;
    return none;
  }
  activities_[entry.newest].next = activities_[oldest].next;
  if (oldest == entry.newest) erase(at);
  return oldest;
}

// Later entries move back into the hole, unless that would put them before their own place.
void Mailboxes::erase(std::size_t hole) {
  for (std::size_t at = wrapped(hole + 1); entries_[at].newest != none; at = wrapped(at + 1)) {
    if (wrapped(at - entries_[at].hash) >= wrapped(at - hole)) entries_[std::exchange(hole, at)] = entries_[at];
  }
  entries_[hole] = {};
  --used_;
}

void Mailboxes::grow() {
  for (const Entry& entry : std::exchange(entries_, std::vector<Entry>(2 * entries_.size()))) {
    if (entry.newest == none) continue;
    std::size_t at = wrapped(entry.hash);
    while (entries_[at].newest != none) at = wrapped(at + 1);
    entries_[at] = entry;
  }
}

}  // namespace fabricheck
