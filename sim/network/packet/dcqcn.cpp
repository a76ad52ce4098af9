#include "sim/network/packet/dcqcn.hpp"

#include <cmath>

#include "common/random.hpp"

namespace fabricheck {
namespace {

// The defaults of HPCC's simulations, for a link of 25 Gb/s.
constexpr double unit_speed = from_gbps(25).bytes_per_second;
constexpr double unit_kmin = 100e3, unit_kmax = 400e3;
constexpr Bandwidth unit_increase = from_gbps(0.005), unit_hyper_increase = from_gbps(0.05);

}  // namespace

Dcqcn::Dcqcn(const DcqcnSpec& spec, std::uint64_t seed)
    : spec_(spec),
      cnp_interval_(picoseconds_of(spec.cnp_interval.seconds)),
      alpha_timer_(picoseconds_of(spec.alpha_timer.seconds)),
      rate_timer_(picoseconds_of(spec.rate_timer.seconds)),
      draws_(stream_seed(seed, Stream::marking)) {}

bool Dcqcn::marks(std::int64_t queue, double link_speed) {
  const double kmin = spec_.kmin ? real(*spec_.kmin) : unit_kmin * link_speed / unit_speed;
  const double kmax = spec_.kmax ? real(*spec_.kmax) : unit_kmax * link_speed / unit_speed;
  const auto bytes = static_cast<double>(queue);
  return bytes > kmin &&
         (bytes > kmax || fraction_of(scramble(++draws_)) < spec_.pmax * (bytes - kmin) / (kmax - kmin));
}

ConnectionId Dcqcn::open(EndpointId source, EndpointId destination, double speed) {
  const Count ends = Count{index(source)} << 32U | index(destination);
  if (const auto found = idle_.lower_bound(ends); found != idle_.end() && found->first == ends)
    return idle_.extract(found).mapped();
  connections_.push_back({ends, speed, speed, speed});
  return narrow(connections_.size() - 1);
}

void Dcqcn::close(ConnectionId id) { idle_.emplace(connections_[id].ends, id); }

double Dcqcn::gap_after(ConnectionId id, std::int32_t bytes, Picoseconds now) {
  Connection& connection = connections_[id];
  if (connection.rate == connection.speed) return 0;
  catch_up(connection, now);
  if (spec_.byte_counter && (connection.bytes += static_cast<Count>(bytes)) >= *spec_.byte_counter) {
    connection.bytes = 0;
    ++connection.byte_steps;
    raise_rate(connection);
  }
  return bytes / connection.rate;
}

bool Dcqcn::notifies(ConnectionId id, Picoseconds arrival) {
  if (arrival < connections_[id].next_notification) return false;
  connections_[id].next_notification = arrival + cnp_interval_;
  return true;
}

void Dcqcn::cut_rate(ConnectionId id, Picoseconds now) {
  Connection& connection = connections_[id];
  catch_up(connection, now);
  const Picoseconds decays = (now - connection.last_cut.value_or(now)) / alpha_timer_;
  connection.alpha *= std::pow(1 - spec_.g, static_cast<double>(decays));
  if (spec_.clamps_target || connection.timer_steps + connection.byte_steps > 0) connection.target = connection.rate;
  connection.rate = std::max(connection.rate * (1 - connection.alpha / 2),
                             std::min(spec_.min_rate.bytes_per_second, connection.speed));
  connection.alpha += spec_.g * (1 - connection.alpha);
  connection.last_cut = connection.last_rise = now;
  connection.timer_steps = connection.byte_steps = connection.bytes = 0;
}

void Dcqcn::catch_up(Connection& connection, Picoseconds now) const {
  for (; connection.rate < connection.speed && connection.last_rise + rate_timer_ <= now;
       connection.last_rise += rate_timer_) {
    ++connection.timer_steps;
    raise_rate(connection);
  }
}

// Fast recovery goes halfway to the target. The target rises once either counter is past that, and faster once both
// are; without a byte counter, faster from its second rise on.
void Dcqcn::raise_rate(Connection& connection) const {
  const auto scaled = [&connection](const std::optional<Bandwidth>& given, Bandwidth of_unit) {
    return given ? given->bytes_per_second : of_unit.bytes_per_second * connection.speed / unit_speed;
  };
  const Count other_steps = spec_.byte_counter ? connection.byte_steps : connection.timer_steps - 1;
  if (std::min(connection.timer_steps, other_steps) > spec_.fast_steps) {
    connection.target += scaled(spec_.hyper_increase, unit_hyper_increase);
  } else if (std::max(connection.timer_steps, other_steps) > spec_.fast_steps) {
    connection.target += scaled(spec_.increase, unit_increase);
  }
  connection.target = std::min(connection.target, connection.speed);
  connection.rate = (connection.rate + connection.target) / 2;
  if (connection.rate > connection.speed * (1 - 1e-6)) connection.rate = connection.speed;
}

}  // namespace fabricheck
