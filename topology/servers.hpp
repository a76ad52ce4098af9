// The numbering of scale-up domains, servers, accelerators and endpoints.
#pragma once

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "common/ids.hpp"
#include "topology/spec.hpp"

namespace fabricheck {

// The numbers from 0, cut into groups of consecutive ones.
class Grouping {
 public:
  // The last group may be short.
  Grouping(Count total, Count each) : total_(narrow(total)), each_(narrow(std::min(each, total))) {}

  // The first number of each group, and then how many numbers there are.
  explicit Grouping(std::vector<std::uint32_t> firsts) : total_(firsts.back()), firsts_(std::move(firsts)) {}

  [[nodiscard]] std::uint32_t total() const { return total_; }
  [[nodiscard]] std::uint32_t groups() const {
    return narrow(firsts_.empty() ? ceil_div(total_, each_) : firsts_.size() - 1);
  }
  [[nodiscard]] std::uint32_t first_of(std::uint32_t group) const {
    return firsts_.empty() ? std::min(group * each_, total_) : firsts_[group];
  }
  [[nodiscard]] std::uint32_t group_of(std::uint32_t number) const {
    if (firsts_.empty()) return number / each_;
    return narrow(std::upper_bound(firsts_.begin(), firsts_.end(), number) - firsts_.begin() - 1);
  }

 private:
  std::uint32_t total_, each_ = 1;
  std::vector<std::uint32_t> firsts_;
};

// Which accelerators and endpoints each server has, and which servers each scale-up domain. All are numbered server by
// server. Without scale-up links, each server counts as a domain.
class Servers {
 public:
  // `count` servers of the spec's shape.
  Servers(Count count, const FabricSpec& spec)
      : Servers({count * spec.server.accelerators, spec.server.accelerators},
                {count * spec.server.accelerators, spec.domain_size()}, spec.server) {
    coordinates_ = spec.coordinates;
  }

  // Both group the accelerators. The servers may differ in size, and `ratio` gives their ports to their accelerators.
  Servers(Grouping servers, Grouping domains, ServerShape ratio)
      : servers_(std::move(servers)),
        domains_(std::move(domains)),
        accelerators_(narrow(ratio.accelerators)),
        ports_(narrow(ratio.ports)) {}

  [[nodiscard]] std::uint32_t count() const { return servers_.groups(); }
  [[nodiscard]] std::uint32_t domain_count() const { return domains_.groups(); }
  [[nodiscard]] std::uint32_t accelerator_count() const { return servers_.total(); }
  [[nodiscard]] std::uint32_t endpoint_count() const { return index(endpoint_of(AcceleratorId{accelerator_count()})); }
  [[nodiscard]] const Grid& coordinates() const { return coordinates_; }  // of the accelerators, in a torus
  [[nodiscard]] bool domains_span_servers() const { return domain_count() < count(); }

  // The ports over which an accelerator stripes its transfers.
  [[nodiscard]] std::uint32_t stripes() const { return ports_ > accelerators_ ? ports_ / accelerators_ : 1; }
  [[nodiscard]] double accelerators_per_port() const { return std::max(1.0, real(accelerators_) / ports_); }

  [[nodiscard]] ServerId server_of(AcceleratorId accelerator) const {
    return ServerId{servers_.group_of(index(accelerator))};
  }
  [[nodiscard]] ServerId server_of(EndpointId endpoint) const { return server_of(accelerator_of(endpoint)); }
  [[nodiscard]] DomainId domain_of(AcceleratorId accelerator) const {
    return DomainId{domains_.group_of(index(accelerator))};
  }

  [[nodiscard]] IdRange<AcceleratorId> accelerators(ServerId server) const {
    return {servers_.first_of(index(server)), servers_.first_of(index(server) + 1)};
  }
  [[nodiscard]] IdRange<AcceleratorId> accelerators(DomainId domain) const {
    return {domains_.first_of(index(domain)), domains_.first_of(index(domain) + 1)};
  }
  [[nodiscard]] IdRange<ServerId> servers(DomainId domain) const {
    const IdRange<AcceleratorId> own = accelerators(domain);
    return {index(server_of(own[0])), index(server_of(own[own.size() - 1])) + 1};
  }

  // An accelerator's or endpoint's number within its server. In a rail-optimised fabric the port is the rail.
  [[nodiscard]] std::uint32_t local_rank_of(AcceleratorId accelerator) const {
    return index(accelerator) - index(accelerators(server_of(accelerator))[0]);
  }
  [[nodiscard]] std::uint32_t port_of(EndpointId endpoint) const {
    return index(endpoint) - index(endpoint_of(accelerators(server_of(endpoint))[0]));
  }

  [[nodiscard]] EndpointId endpoint_of(AcceleratorId accelerator, std::uint32_t stripe = 0) const {
    if (ports_ == accelerators_) return EndpointId{index(accelerator)};
    return EndpointId{narrow(Count{index(accelerator)} * ports_ / accelerators_) + stripe};
  }

  [[nodiscard]] IdRange<EndpointId> endpoints(ServerId server) const {
    return {index(endpoint_of(accelerators(server)[0])),
            index(endpoint_of(AcceleratorId{servers_.first_of(index(server) + 1)}))};
  }
  // Where accelerators share the port, this gives the first of them.
  [[nodiscard]] AcceleratorId accelerator_of(EndpointId endpoint) const {
    const Count scaled = Count{index(endpoint)} * accelerators_;
    return AcceleratorId{narrow(ports_ < accelerators_ ? ceil_div(scaled, ports_) : scaled / ports_)};
  }

 private:
  Grouping servers_, domains_;
  std::uint32_t accelerators_, ports_;
  Grid coordinates_;
};

// What messages call a domain.
constexpr std::string_view domain_noun(bool spans_servers) { return spans_servers ? "scale-up domain" : "server"; }

}  // namespace fabricheck
