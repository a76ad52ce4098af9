#include "topology/families/direct/direct.hpp"

#include <fmt/format.h>

#include "common/text.hpp"
#include "common/tolerances.hpp"

namespace fabricheck {
namespace {

constexpr std::size_t max_dimensions = 24;

void require_direct_ports(const DirectShape& shape, const SwitchModel& model, const FabricSpec& spec) {
  double used = real(shape.endpoints_per_switch) / real(model.require_radix(spec, spec.link_speed));
  Count cables = 0;
  for (const auto& [tier, count] : shape.cables_per_switch) {
    used += real(count) / real(model.require_radix(spec, spec.speed(tier)));
    cables += count;
  }
  if (used <= 1 + tolerance::rounding) return;
  throw bad_key("fabric.switch.ports",
                fmt::format("{} cannot take {} and {} to other switches; that needs {} ports", model.description(),
                            counted(shape.endpoints_per_switch, "endpoint"), counted(cables, "cable"),
                            std::ceil(used * real(model.ports) * (1 - tolerance::rounding))));
}

}  // namespace

std::vector<Count> read_dimensions(KeyReader& keys) {
  const std::string path = "fabric.dimensions";
  keys.require(path);
  std::vector<Count> sides;
  double size = 1;
  for (const std::string& item : keys.items(path)) size *= real(sides.emplace_back(keys.count(item).value_or(2)));
  if (sides.size() <= max_dimensions && size <= real(max_sized_endpoints)) return sides;
  keys.fail(path, "these are past the limit of 24 dimensions, or of 2^40 points");
  return {};
}

void read_direct_hardware(KeyReader& keys, FabricSpec& spec, Count ports_needed) {
  keys.assume("fabric.switch.ports", {std::to_string(std::min(ports_needed, max_radix))});
  read_hardware(keys, spec);
}

Sizing size_direct(const DirectShape& shape, const FabricSpec& spec) {
  Bandwidth fastest = spec.link_speed;
  for (const auto& [tier, count] : shape.cables_per_switch)
    fastest = count > 0 ? std::max(fastest, spec.speed(tier)) : fastest;
  const SwitchModel model = SwitchModel::of(spec, Role::router, fastest);
  require_direct_ports(shape, model, spec);
  const Count switches = product(shape.switches, spec.planes);
  const Count endpoints = product(switches, shape.endpoints_per_switch);
  if (endpoints % spec.server.ports != 0) {
    throw bad_key("fabric.accelerators_per_server",
                  fmt::format("{} do not make whole servers of {}", counted(endpoints, "endpoint"),
                              counted(spec.server.ports, "port")));
  }
  Sizing sizing{.servers = endpoints / spec.server.ports, .radix = model.require_radix(spec, spec.link_speed)};
  sizing.accelerators = product(sizing.servers, spec.server.accelerators);
  if (std::max(endpoints, sizing.accelerators) > max_sized_endpoints)
    throw bad_key("fabric", "it is past the limit of 2^40 endpoints or accelerators");
  sizing.formula.add_endpoints(spec, endpoints);
  sizing.formula.add_switches(Role::router, model, switches);
  for (const auto& [tier, count] : shape.cables_per_switch)
    sizing.formula.add_cables(spec, tier, ceil_mul_div(switches, count, 2));
  sizing.expected = sizing.formula;

  const double half = real(endpoints) / 2 * spec.link_speed.bytes_per_second;
  sizing.bisection = {std::min(half, real(spec.planes) * shape.bisection.bytes_per_second)};
  sizing.sustained = {spec.line_rate().bytes_per_second * sizing.bisection.bytes_per_second / half};
  sizing.beta = {sizing.sustained.bytes_per_second * spec.efficiency};
  sizing.alpha = {spec.nic_latency.seconds + real(shape.diameter + 1) * spec.default_switch.latency.seconds +
                  2 * spec.cable(Tier::endpoint).latency.seconds + shape.cables_on_path.seconds};
  sizing.figures = {{"diameter", shape.diameter},
                    {"mean_distance", shape.switches > 1 ? Value(shape.mean_distance) : Value()}};
  sizing.parameters = {{"rails", Count{1}}, {"endpoints_per_switch", shape.endpoints_per_switch}};
  sizing.summary = fmt::format("{}{}, {}; diameter {}", spec.planes > 1 ? counted(spec.planes, "plane") + " of " : "",
                               shape.description, describe_radix(sizing.radix, spec.link_speed), shape.diameter);
  return sizing;
}

DirectWiring::DirectWiring(const FabricSpec& spec, Count endpoints_per_switch, const FabricTraits& traits)
    : in_plane_(traits.grid.size()),
      builder_(spec, Servers(in_plane_ * endpoints_per_switch * spec.planes / spec.server.ports, spec), traits) {
  for (Count plane = 0; plane < spec.planes; ++plane) {
    for (Count i = 0; i < in_plane_; ++i) switches_.push_back({builder_.add_switch(Role::router), 0});
    for (Count i = 0; i < in_plane_ * endpoints_per_switch; ++i)
      builder_.connect(EndpointId{narrow(i * spec.planes + plane)},
                       take_port(plane * in_plane_ + i / endpoints_per_switch));
  }
}

void DirectWiring::join(Count a, Count b, Tier tier) {
  for (Count first = 0; first < switches_.size(); first += in_plane_)
    builder_.connect(take_port(first + a), take_port(first + b), tier);
}

}  // namespace fabricheck
