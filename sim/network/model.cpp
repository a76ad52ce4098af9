#include "sim/network/model.hpp"

#include <cstring>
#include <type_traits>

namespace fabricheck {
namespace {

template <class Flat>
void append(std::string& bytes, const Flat& value) {
  static_assert(std::is_trivially_copyable_v<Flat>);
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Flat>
Flat take(std::string_view& bytes) {
  Flat value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  return value;
}

std::string take_text(std::string_view& bytes) {
  std::string text(bytes.substr(0, bytes.find('\0')));
  bytes.remove_prefix(text.size() + 1);
  return text;
}

}  // namespace

std::string JobOutcome::bytes() const {
  std::string all;
  append(all, quiet);
  append(all, summary);
  append(all, packets);
  append(all, queues.interval);
  append(all, queues.links.size());
  for (const LinkId link : queues.links) append(all, link);
  for (const std::vector<double>* numbers : {&observed, &values, &queues.bytes}) {
    append(all, numbers->size());
    for (const double number : *numbers) append(all, number);
  }
  for (const Remark& remark : remarks) {
    append(all, remark.kind);
    all += remark.text + '\0' + remark.topic + '\0';
  }
  return all;
}

JobOutcome JobOutcome::from(std::string_view bytes) {
  JobOutcome outcome{take<ReplaySummary>(bytes), take<ReplaySummary>(bytes)};
  outcome.packets = take<std::optional<PacketSummary>>(bytes);
  outcome.queues.interval = take<double>(bytes);
  outcome.queues.links.resize(take<std::size_t>(bytes));
  for (LinkId& link : outcome.queues.links) link = take<LinkId>(bytes);
  for (std::vector<double>* numbers : {&outcome.observed, &outcome.values, &outcome.queues.bytes}) {
    numbers->resize(take<std::size_t>(bytes));
    for (double& number : *numbers) number = take<double>(bytes);
  }
  while (!bytes.empty()) {
    const auto kind = take<Remark::Kind>(bytes);
    outcome.remarks.push_back({kind, take_text(bytes), take_text(bytes)});
  }
  return outcome;
}

}  // namespace fabricheck
