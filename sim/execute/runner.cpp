#include "sim/execute/runner.hpp"

#include <map>
#include <numeric>

namespace fabricheck {

namespace {

std::shared_ptr<const Program> program_to_follow(const Job& job) {
  if (!job.is_lone_collective || !job.delays.empty()) return job.program;
  return std::make_shared<const Program>(lone_collective(job.groups, job.program->calls[0]));
}

}  // namespace

Runner::Runner(const Job& its_job, Options options)
    : program_(program_to_follow(its_job)),
      job(its_job),
      interpreter(*program_, {job.delays, options.loops, job.groups, options.on_computation}),
      options_(std::move(options)),
      departures_(ranks_as_one_ > 1 ? job.groups : 0),
      paced_of_collective_(job.collectives.size(), none),
      first_collectives_(job.program->groups.size() + 1) {
  options_.isolated.resize(job.collectives.size());
  for (const PlacedSchedule& collective : job.collectives) ++first_collectives_[collective.of.group + 1];
  std::partial_sum(first_collectives_.begin(), first_collectives_.end(), first_collectives_.begin());
  add_pacers();
}

void Runner::add_pacers() {
  std::map<std::tuple<std::uint32_t, Collective, std::string_view>, std::vector<const PlacedSchedule*>> alike;
  for (std::size_t number = 0; number < job.collectives.size(); ++number) {
    const PlacedSchedule& collective = job.collectives[number];
    const Algorithm& algorithm = job.program->calls[collective.of.call].algorithm;
    if (!options_.isolated[number])
      alike[{collective.of.group, algorithm.collective, algorithm.name}].push_back(&collective);
  }
  paced_.reserve(alike.size());
  Count sleepers = 0;
  for (const auto& [kind, collectives] : alike) {
    const bool is_lone = job.is_lone_collective;
    const bool has_barrier = !job.program->calls[collectives[0]->of.call].sizes_of_parts.empty();
    const bool is_lockstep = has_barrier || (is_lone && (options_.pacing == Pacing::lockstep || options_.skip_repeats));
    const Pacer::Options pacing{is_lockstep ? Pacing::lockstep : Pacing::rendezvous,
                                is_lockstep && options_.skip_repeats, is_lone && options_.loops,
                                has_barrier || (is_lone && job.delays.empty())};
    for (const PlacedSchedule* collective : collectives)
      paced_of_collective_[static_cast<std::size_t>(collective - job.collectives.data())] = narrow(paced_.size());
    paced_.push_back({Pacer(collectives, pacing, {&sleepers_, narrow(sleepers)}), first_queue_, narrow(sleepers),
                      std::vector<ActivityId>(collectives[0]->accelerators.size() / ranks_as_one_)});
    first_queue_ = narrow(require_room(Count{first_queue_} + paced_.back().pacer.transfer_slots()));
    sleepers += paced_.back().pacer.rank_channel_count();
    if (alike.size() > 1) paced_of_slot_.resize(first_queue_, narrow(paced_.size() - 1));
  }
}

void Runner::advance(double now, std::vector<std::uint32_t>& ready) {
  while (next_time(now) <= end_of_instant(now)) {
    interpreter.advance(now);
    for (const QueueId queue : interpreter.heads) ready.push_back(first_queue_ + queue);
    for (const Entrant& entrant : interpreter.entrants) enter(entrant, now);
    interpreter.heads.clear();
    interpreter.entrants.clear();

    if (due_.empty() && sleepers_.next_time() <= end_of_instant(now)) {
      sleepers_.pop([this](std::uint32_t sleeper) {
        Paced& paced = *std::prev(std::ranges::upper_bound(paced_, sleeper, {}, &Paced::first_sleeper));
        paced.pacer.wake(sleeper - paced.first_sleeper);
        make_due(paced);
      });
    }
    for (Paced* const paced : due_) {
      const std::size_t first = ready.size();
      paced->is_due = false;
      paced->pacer.advance(now, ready);
      for (std::size_t i = first; paced->first_slot > 0 && i < ready.size(); ++i) ready[i] += paced->first_slot;
      for (const std::uint32_t rank : paced->pacer.left) leave(*paced, rank, now);
      paced->pacer.left.clear();
    }
    due_.clear();
  }
}

void Runner::enter(const Entrant& entrant, double now) {
  const auto of_group = job.collectives.begin() + first_collectives_[entrant.seat.group];
  const auto found =
      std::ranges::lower_bound(of_group, job.collectives.begin() + first_collectives_[entrant.seat.group + 1],
                               entrant.call, {}, [](const PlacedSchedule& each) { return each.of.call; });
  const std::uint32_t number = narrow(found - job.collectives.begin());
  std::optional<IsolatedCollective>& isolated = options_.isolated[number];
  const bool waits_for_all = isolated || !job.program->calls[entrant.call].sizes_of_parts.empty() ||
                             (!job.is_lone_collective && found->schedule->dimensions().stream_seconds > 0);
  if (!waits_for_all)
    return admit(number, entrant.seat.position, entrant.activity, now, interpreter.activity(entrant.activity).clocks);

  const std::span<const ActivityId> members = interpreter.gather(entrant);
  if (members.empty()) return;
  leavings_.clear();
  Clocks latest;
  for (const ActivityId member : members) {
    const Activity& activity = interpreter.activity(member);
    leavings_.push_back({activity.since, activity.clocks});
    latest = later(latest, activity.clocks);
  }
  if (isolated) isolated->run(leavings_, {now, latest});
  for (std::uint32_t position = 0; position < members.size(); ++position) {
    isolated ? interpreter.end_collective(members[position], leavings_[position].time, leavings_[position].clocks)
             : admit(number, position, members[position], now, latest);
  }
}

void Runner::admit(std::uint32_t number, std::uint32_t position, ActivityId activity, double now,
                   const Clocks& clocks) {
  const PlacedSchedule& collective = job.collectives[number];
  Paced& paced = paced_[paced_of_collective_[number]];
  const std::uint32_t rank = collective.rank_at.empty() ? position : collective.rank_at[position];
  paced.activities[rank] = activity;
  for (std::uint32_t i = 0; i < ranks_as_one_; ++i)
    paced.pacer.admit(rank * ranks_as_one_ + i, collective, now, clocks);
  if (paced.pacer.is_lockstep()) in_lockstep_ = &paced.pacer;
  make_due(paced);
}

void Runner::leave(Paced& paced, std::uint32_t rank, double now) {
  if (departures_.empty()) return interpreter.end_collective(paced.activities[rank], now, paced.pacer.clocks_of(rank));
  Departure& departure = departures_[rank / ranks_as_one_];
  departure.clocks = later(departure.clocks, paced.pacer.clocks_of(rank));
  if (++departure.ranks == ranks_as_one_)
    interpreter.end_collective(paced.activities[rank / ranks_as_one_], now, std::exchange(departure, {}).clocks);
}

double Runner::skipped_time() const {
  double sum = 0;
  for (const Paced& paced : paced_) sum += paced.pacer.skipped_time();
  return sum;
}

}  // namespace fabricheck
