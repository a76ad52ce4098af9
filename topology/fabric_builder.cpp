#include "topology/fabric_builder.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "common/invariant.hpp"

namespace fabricheck {

void require_few_kinds(const std::string& file, std::size_t speeds, std::size_t latencies) {
  if (speeds > 1000) throw bad_input(file + ": the cables are past the limit of 1,000 different speeds");
  if (latencies > 10'000)
    throw bad_input(file + ": the cables are past the limit of 10,000 different latencies; round them");
}

FabricBuilder::FabricBuilder(const FabricSpec& spec, Servers servers, FabricTraits traits)
    : spec_(spec), fabric_(std::move(servers)) {
  fabric_.traits_ = std::move(traits);
  fabric_.nic_latency_ = spec.nic_latency;
  fabric_.endpoint_count_ = fabric_.servers_.endpoint_count();
  for (std::uint32_t i = 0; i < fabric_.endpoint_count_; ++i) add_vertex(Role::endpoint, Role::endpoint);
  fabric_.planes_ = narrow(spec.planes);
  fabric_.kinds_ = spec.kinds();
  for (const Tier tier : fabric_.kinds_.tiers) add_product(tier, spec.speed(tier), spec.cable(tier).medium);
}

std::uint8_t FabricBuilder::index_of(Role role) {
  std::vector<SwitchModel>& models = fabric_.models_;
  const auto number = std::ranges::find(models, role, &SwitchModel::role) - models.begin();
  if (number == std::ssize(models)) {
    FABRICHECK_ASSERT(number <= UINT8_MAX);
    models.emplace_back().role = role;
    role_counts_.push_back(0);
  }
  return static_cast<std::uint8_t>(number);
}

VertexId FabricBuilder::add_vertex(Role role, Role model, std::uint32_t group) {
  const std::uint8_t number = index_of(role);
  const std::uint32_t ordinal = role_counts_[number]++;
  arrays_.vertices.push_back({number, model == role ? number : index_of(model), role->level, group, ordinal});
  return VertexId{narrow(arrays_.vertices.size() - 1)};
}

VertexId FabricBuilder::add_switch(Role role, Role model, std::uint32_t group) {
  FABRICHECK_ASSERT(role == Role::router || role == Role::built_in ||
                    std::ranges::count(fabric_.kinds_.roles, role) == 1);
  FABRICHECK_ASSERT(group == none || group == fabric_.groups_ || group + 1 == fabric_.groups_);
  if (group == fabric_.groups_) {
    ++fabric_.groups_;
    std::ranges::fill(role_counts_, 0U);
  }
  return add_vertex(role, model, group);
}

void FabricBuilder::connect(Socket a, Socket b, Tier tier) {
  const std::vector<Tier>& tiers = fabric_.kinds_.tiers;
  const auto found = std::find(tiers.begin(), tiers.end(), tier);
  FABRICHECK_ASSERT(found != tiers.end());
  cables_.push_back({{a, b}, narrow(found - tiers.begin())});
}

void FabricBuilder::connect(Socket a, Socket b, Tier tier, Bandwidth speed, Medium medium,
                            std::optional<Duration> latency) {
  connect(a, b, tier);
  const Duration own = latency.value_or(spec_.cable(tier).latency);
  const auto [known, is_new] = other_products_.try_emplace({tier, speed, medium, own.seconds});
  if (is_new) {
    known->second = add_product(tier, speed, medium);
    products_.back().bare.cable_latency = own;
  }
  cables_.back().product = known->second;
}

void FabricBuilder::connect_inside(EndpointId endpoint, Socket router) {
  constexpr Bandwidth endless{1e30};
  if (built_in_product_ == none)
    built_in_product_ = add_product({.speed = spec_.link_speed, .capacity = endless, .is_built_in = true});
  cables_.push_back({{{{VertexId{index(endpoint)}, 1}, router}}, built_in_product_});
}

std::uint32_t FabricBuilder::add_product(const LinkClass& bare) {
  products_.push_back({bare});
  return narrow(products_.size() - 1);
}

std::uint32_t FabricBuilder::add_product(Tier tier, Bandwidth speed, Medium medium) {
  return add_product({tier, medium, speed, {speed.bytes_per_second * spec_.efficiency}, spec_.cable(tier).latency});
}

// Devices of equal latency share a class, which keeps the links of a block alike.
std::uint32_t FabricBuilder::add_class(const Product& cables, Role entered) {
  LinkClass wanted = cables.bare;
  if (entered == Role::scale_up_switch) {
    wanted.switch_latency = spec_.scale_up.value_or(ScaleUp()).latency;
  } else if (entered->level > 0) {
    wanted.switch_latency = spec_.switch_of(entered).latency;
  }
  std::vector<LinkClass>& classes = fabric_.classes_;
  for (const std::uint32_t known : cables.class_into) {
    if (known != none && classes[known].switch_latency.seconds == wanted.switch_latency.seconds) return known;
  }
  if (classes.size() >= Fabric::mixed) throw bad_input("the links are past the limit of 65,535 different kinds");
  classes.push_back(wanted);
  return narrow(classes.size() - 1);
}

// The models follow from the cables that the switches really have, so that the census owes nothing to the closed forms.
void FabricBuilder::choose_models() {
  for (std::size_t i = 0; i < fabric_.models_.size(); ++i) {
    Bandwidth fastest;
    for (const Product& cables : products_) {
      if (cables.class_into[i] != none) fastest = std::max(fastest, cables.bare.speed);
    }
    fabric_.models_[i] = SwitchModel::of(spec_, fabric_.models_[i].role, fastest);
  }
}

void FabricBuilder::add_scale_up(const ScaleUp& scale_up) {
  const Servers& servers = fabric_.servers_;
  const std::uint32_t links = add_product({Tier::scale_up, Medium::copper, scale_up.bandwidth, scale_up.bandwidth, {}});
  const std::uint32_t first = narrow(arrays_.vertices.size());
  for (std::uint32_t i = 0; i < servers.accelerator_count(); ++i) add_vertex(Role::accelerator, Role::accelerator);
  for (const DomainId domain : IdRange<DomainId>(0, servers.domain_count())) {
    const VertexId hub = add_vertex(Role::scale_up_switch, Role::scale_up_switch);
    std::uint32_t port = 0;
    for (const AcceleratorId accelerator : servers.accelerators(domain)) {
      cables_.push_back({{{{VertexId{first + index(accelerator)}, 1}, {hub, ++port}}}, links});
    }
  }
}

// Half 2c leaves the first end of cable c, and half 2c + 1 the second. A counting sort keeps this linear.
std::vector<std::uint32_t> FabricBuilder::halves_in_port_order() {
  std::vector<std::uint32_t> order(2 * cables_.size());
  std::vector<std::uint32_t> next(arrays_.vertices.size() + 1);
  for (std::uint32_t half = 0; half < order.size(); ++half) ++next[index(origin(half).vertex) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  arrays_.first_links = next;
  for (std::uint32_t half = 0; half < order.size(); ++half) order[next[index(origin(half).vertex)]++] = half;

  const auto by_port = [this](std::uint32_t a, std::uint32_t b) { return origin(a).port < origin(b).port; };
  for (std::uint32_t vertex = 0; vertex < arrays_.vertices.size(); ++vertex) {
    const auto first = order.begin() + arrays_.first_links[vertex];
    const auto last = order.begin() + next[vertex];
    if (!std::is_sorted(first, last, by_port)) std::sort(first, last, by_port);
    if (std::adjacent_find(first, last, std::not_fn(by_port)) != last) throw unfinished("a port has two cables");
    if (vertex < fabric_.endpoint_count_ && last - first != 1) throw unfinished("an endpoint is not cabled once");
  }
  return order;
}

Fabric FabricBuilder::finish() && {
  fabric_.network_vertices_ = narrow(arrays_.vertices.size());
  if (spec_.scale_up) add_scale_up(*spec_.scale_up);

  const std::vector<std::uint32_t> order = halves_in_port_order();
  std::vector<LinkId> link_of(order.size());
  for (std::uint32_t link = 0; link < order.size(); ++link) link_of[order[link]] = LinkId{link};

  for (Product& cables : products_) cables.class_into.assign(fabric_.models_.size(), none);
  arrays_.targets.reserve(order.size());
  arrays_.links.reserve(order.size());
  arrays_.class_by_link.reserve(order.size());
  for (const std::uint32_t half : order) {
    const VertexId entered = origin(half ^ 1U).vertex;
    const std::uint8_t model = arrays_.vertices[index(entered)].model;
    Product& cables = products_[cables_[half / 2].product];
    std::uint32_t& known = cables.class_into[model];
    if (known == none) known = add_class(cables, fabric_.models_[model].role);
    const auto link_class = static_cast<std::uint16_t>(known);
    if (arrays_.links.size() < fabric_.endpoint_count_) arrays_.attachments.push_back({entered, link_of[half ^ 1U]});
    if (arrays_.links.size() % Fabric::links_per_block == 0) arrays_.class_by_block.push_back(link_class);
    if (arrays_.class_by_block.back() != link_class) arrays_.class_by_block.back() = Fabric::mixed;
    arrays_.class_by_link.push_back(link_class);
    arrays_.targets.push_back(entered);
    arrays_.links.push_back({link_of[half ^ 1U], origin(half).port});
  }

  choose_models();
  fabric_.arrays_ = std::make_shared<const Fabric::Arrays>(std::move(arrays_));
  const Fabric::Arrays& shared = *fabric_.arrays_;
  fabric_.vertices_ = shared.vertices;
  fabric_.first_links_ = shared.first_links;
  fabric_.targets_ = shared.targets;
  fabric_.links_ = shared.links;
  fabric_.attachments_ = shared.attachments;
  fabric_.class_by_link_ = shared.class_by_link;
  fabric_.class_by_block_ = shared.class_by_block;
  return std::move(fabric_);
}

}  // namespace fabricheck
