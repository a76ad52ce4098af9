// ECMP: each switch hashes the connection with a salt of its own. A connection therefore keeps its path from step to
// step, and one switch's choice says nothing about the next's, so that every core gets its share.
#include "common/random.hpp"
#include "topology/routing/policy.hpp"

namespace fabricheck {
namespace {

class Ecmp : public HopPolicy {
 public:
  Ecmp(const Network& /*network*/, const RoutingSpec& spec) : seed_(stream_seed(spec.seed, Stream::routing)) {}

  // The label is the hash of the connection.
  RouteHeader start(RouteState& route, const Congestion& /*congestion*/) override {
    if (route.has_arrived(route.start())) return {route.start()};
    const FlowIdentity& flow = route.flow();
    const std::uint64_t ends = std::uint64_t{index(flow.source)} << 32U | index(flow.destination);
    return {route.start(), hash_with(hash_with(seed_, ends), flow.connection)};
  }

  NextHop select(RouteState& route, RouteHeader& header, const Congestion& /*congestion*/) override {
    return route.choose(header.position, [&header](const Choices&) {
      // A switch in a group may choose twice: a global cable, and then the way to it.
      const std::uint64_t salt = std::uint64_t{index(header.position.global_link)} << 32U | index(header.position.at);
      return narrow(hash_with(header.label, salt) >> 32U);
    });
  }

 private:
  std::uint64_t seed_;
};

}  // namespace

PolicyInfo ecmp_policy() { return {.name = "ecmp", .make = make_policy<Ecmp>, .takes_connections = true}; }

}  // namespace fabricheck
