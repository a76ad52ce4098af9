#include "collectives/workloads/chakra/chakra.hpp"

#include <fmt/format.h>

#include <cmath>
#include <queue>
#include <unordered_map>
#include <unordered_set>

#include "common/text.hpp"

namespace fabricheck {
namespace {

enum ChakraStream : std::uint16_t { on_device, on_host, in_communication };

struct CommType {
  std::string_view name;
  std::optional<Collective> collective;
};

// By their numbers.
constexpr auto comm_types = std::to_array<CommType>({{"all-reduce", Collective::all_reduce},
                                                     {"reduce", Collective::reduce},
                                                     {"all-gather", Collective::all_gather},
                                                     {"gather", {}},
                                                     {"scatter", {}},
                                                     {"broadcast", Collective::broadcast},
                                                     {"all-to-all", Collective::all_to_all},
                                                     {"reduce-scatter", Collective::reduce_scatter},
                                                     {"reduce-scatter", Collective::reduce_scatter},
                                                     {"barrier", {}}});
constexpr std::int64_t barrier = comm_types.size() - 1;

// PyTorch records the host's call of a collective beside the kernel that carries it out.
bool is_collective(const ChakraNode& node) {
  return node.type == ChakraNode::collective && (!node.is_cpu_op || node.comm_type);
}

// Numbers the collectives that have one group and one call, so that each finds its like on the other ranks whenever it
// becomes ready. Their order is that of the file, as far as the dependencies allow.
void number_collectives(std::vector<Operation>& operations, const std::vector<Dependency>& dependencies) {
  std::vector<std::uint32_t> waits(operations.size());
  std::vector<Dependency> sorted = dependencies;
  std::ranges::sort(sorted, {}, &Dependency::on);
  for (const Dependency& dependency : dependencies) ++waits[dependency.waiter];
  // All else goes before any collective, so that only another collective can put one out of its place.
  using Entry = std::pair<bool, std::uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
  const auto make_ready = [&](std::uint32_t number) {
    ready.emplace(operations[number].kind == Operation::Kind::collective, number);
  };
  for (std::uint32_t number = 0; number < operations.size(); ++number) {
    if (waits[number] == 0) make_ready(number);
  }
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> counts;
  while (!ready.empty()) {
    const std::uint32_t number = ready.top().second;
    ready.pop();
    Operation& operation = operations[number];
    if (operation.kind == Operation::Kind::collective)
      operation.set_sequence(++counts[{operation.membership(), operation.call()}]);
    for (auto next = std::ranges::lower_bound(sorted, number, {}, &Dependency::on);
         next != sorted.end() && next->on == number; ++next) {
      if (--waits[next->waiter] == 0) make_ready(next->waiter);
    }
  }
}

class ChakraReader {
 public:
  ChakraReader(Count ranks, const ChakraSpec& spec, const AlgorithmsByCollective& algorithms)
      : ranks_(ranks), spec_(spec), algorithms_(algorithms), named_groups_(spec.groups) {}

  void add_rank(const std::string& file, const ChakraNodes& trace) {
    require_usable(file, trace);
    const auto labels = std::make_shared<std::vector<std::pair<Count, const std::string*>>>();
    const auto place_of = [file, labels, names = names_](std::uint32_t number) {
      const auto& [id, name] = (*labels)[number];
      return fmt::format("{}: node {}{}", file, id, name->empty() ? "" : " " + in_quotes(*name));
    };
    std::unordered_map<Count, std::uint32_t> numbers;
    for (const ChakraNode& node : trace.nodes) {
      labels->emplace_back(node.id, &*names_->insert(node.name).first);
      if (!numbers.emplace(node.id, numbers.size()).second)
        throw bad_input(place_of(narrow(labels->size() - 1)) + ": an earlier node has this id");
    }

    std::vector<Operation> operations;
    std::vector<Dependency> dependencies;
    memberships_.clear();
    for (const bool is_first_pass : {true, false}) {  // a group may be defined after its first use
      for (std::uint32_t number = 0; number < trace.nodes.size(); ++number) {
        try {
          is_first_pass ? learn_groups(trace.nodes[number])
                        : operations.push_back(operation_of(trace.nodes[number], number));
        } catch (const Error& error) {
          throw Error(error.status(), place_of(number) + ": " + error.what(), error.key());
        }
      }
    }
    for (std::uint32_t number = 0; number < trace.nodes.size(); ++number) {
      for (const Count id : trace.nodes[number].data_deps) {
        const auto found = numbers.find(id);
        if (found == numbers.end()) {
          throw bad_input(
              fmt::format("{}: it depends on node {}, which the file lacks; give the whole trace, or take "
                          "that node out of its data_deps",
                          place_of(number), id));
        }
        dependencies.push_back({number, found->second});
      }
    }
    require_within_limits(program_.operations() + operations.size(), dependencies_ += dependencies.size(),
                          [&file] { return file; });
    number_collectives(operations, dependencies);
    program_.add_rank(std::make_shared<const OperationList>(std::move(operations), dependencies, place_of),
                      memberships_);
  }

  Program finish(std::vector<std::string>& notes) && {
    if (untimed_ > 0)
      notes.push_back(fmt::format("{} neither a duration nor num_ops, and so no time",
                                  counted(untimed_, "node has", "nodes have")));
    if (spec_.flops && !has_used_flops_)
      notes.emplace_back("workload.flops is not used, since no node has only num_ops");
    return std::move(program_);
  }

 private:
  void require_usable(const std::string& file, const ChakraNodes& trace) const {
    const auto count = [&trace](auto test) { return static_cast<Count>(std::ranges::count_if(trace.nodes, test)); };
    const Count collectives = count(is_collective);
    const Count unsized = count(
        [](const ChakraNode& node) { return is_collective(node) && !node.comm_size && node.comm_type != barrier; });
    std::vector<std::string> lacks;
    if (unsized > 0)
      lacks.push_back(fmt::format("{} of its {} no size (comm_size)", unsized,
                                  counted(collectives, "collective has", "collectives have")));
    if (collectives > 0 && ranks_ == 1)
      lacks.emplace_back("it is the file of only one rank, where each needs one, as in trace.{rank}.et");
    if (!lacks.empty()) throw bad_input(file + ": the trace cannot be replayed: " + join(lacks, ", and "));
    if (trace.schema == "symbolic_tensor_network" && !spec_.bytes_per_element)
      throw bad_key(
          "workload.bytes_per_element",
          file + " is from STAGE, whose sizes count elements and not bytes; give this key, which is 2 for BF16");
  }

  // The file of groups overrules the trace.
  void learn_groups(const ChakraNode& node) {
    for (auto& [name, members] : groups_in_metadata(node.inputs)) {
      if (named_groups_.try_emplace(name, members).first->second != members && !spec_.groups.contains(name))
        throw bad_input(fmt::format("the group {} has other ranks here than in an earlier node", in_quotes(name)));
    }
  }

  Operation operation_of(const ChakraNode& node, std::uint32_t number) {
    Operation operation;
    if (node.type > ChakraNode::collective || node.type == ChakraNode::invalid)
      throw bad_input(fmt::format("{} is no type of node", node.type));
    if (is_collective(node)) {
      operation = collective_of(node);
      operation.stream = in_communication;
    } else if (node.type == ChakraNode::send || node.type == ChakraNode::receive) {
      operation = message_of(node);
      if (node.type == ChakraNode::send) operation.stream = in_communication;
    } else if (node.type != ChakraNode::metadata) {
      operation = Operation::compute(seconds_of(node), node.is_cpu_op ? on_host : on_device);
    }
    operation.origin = number;
    return operation;
  }

  double seconds_of(const ChakraNode& node) {
    if (node.duration_micros > max_bytes)
      throw bad_input("its duration is negative, or past the limit of 2^53 microseconds");
    if (node.duration_micros > 0) return real(node.duration_micros) / 1e6;
    if (!(node.num_ops >= 0 && node.num_ops < 1e30))
      throw bad_input("its num_ops is negative, or past the limit of 1e30");
    if ((node.type == ChakraNode::load || node.type == ChakraNode::store) && node.tensor_size > 0 && node.num_ops == 0)
      throw bad_input("it moves a tensor in memory, for which fabricheck has no model; give it duration_micros");
    untimed_ += node.num_ops == 0 ? 1 : 0;
    if (node.num_ops == 0) return 0;
    if (!spec_.flops)
      throw bad_key("workload.flops", "it has num_ops and no duration, so this key must give the rate, as in 400T");
    has_used_flops_ = true;
    return node.num_ops / *spec_.flops;
  }

  [[nodiscard]] Bytes size_of(const ChakraNode& node, Count parts = 1) const {
    if (!node.comm_size) throw bad_input("it has no size (comm_size)");
    const double bytes = std::ceil(real(*node.comm_size) * spec_.bytes_per_element.value_or(1)) * real(parts);
    if (*node.comm_size < 0 || bytes > real(max_bytes))
      throw bad_input("its size is negative, or past the limit of 2^53 bytes");
    return static_cast<Bytes>(bytes);
  }

  [[nodiscard]] Operation message_of(const ChakraNode& node) const {
    const bool is_send = node.type == ChakraNode::send;
    const std::optional<std::int64_t>& peer = is_send ? node.comm_dst : node.comm_src;
    if (!peer)
      throw bad_input(
          fmt::format("it names no peer ({}), as is usual for PyTorch's converter", is_send ? "comm_dst" : "comm_src"));
    if (static_cast<Count>(*peer) >= ranks_)
      throw bad_input(
          fmt::format("its peer is rank {}, but the trace has files for {}", *peer, counted(ranks_, "rank")));
    return Operation::message(is_send ? Operation::Kind::send : Operation::Kind::receive,
                              relative_peer(program_.ranks(), static_cast<Count>(*peer)),
                              static_cast<Count>(node.comm_tag.value_or(0)), real(size_of(node)));
  }

  Operation collective_of(const ChakraNode& node) {
    if (static_cast<Count>(node.comm_type.value_or(-1)) >= comm_types.size())
      throw bad_input("it has no known kind of collective (comm_type)");
    const auto& [name, collective] = comm_types.at(static_cast<Count>(node.comm_type.value_or(0)));
    const std::uint32_t group = group_named(node.pg_name.empty() ? "0" : node.pg_name);
    const std::vector<Rank>& members = program_.groups[group];
    auto membership = std::ranges::find(memberships_, group, &Membership::group);
    if (membership == memberships_.end()) {
      const auto member = std::ranges::find(members, Rank{program_.ranks()});
      if (member == members.end())
        throw bad_input(fmt::format("rank {} is not in the group {}", program_.ranks(), in_quotes(node.pg_name)));
      membership = memberships_.insert(membership, {group, narrow(member - members.begin())});
    }
    if (members.size() == 1) return Operation::compute(0);
    if (!collective) throw bad_input(fmt::format("it is a {}, for which fabricheck has no algorithm", name));

    // An all-gather's size is that of one rank's part.
    const Bytes size = size_of(node, collective == Collective::all_gather ? members.size() : 1);
    const auto [call, is_new] = calls_.try_emplace({*collective, size}, program_.calls.size());
    if (is_new) program_.calls.push_back({algorithms_.at(index(*collective)), size});
    return Operation::collective(narrow(membership - memberships_.begin()), call->second);
  }

  std::uint32_t group_named(const std::string& name) {
    const auto [number, is_new] = group_numbers_.try_emplace(name, program_.groups.size());
    if (!is_new) return number->second;
    if (name != "0" && !named_groups_.contains(name))
      throw bad_key("workload.groups",
                    fmt::format("nothing defines the group {}; name a JSON file that has its ranks", in_quotes(name)));
    std::vector<Rank>& members = program_.groups.emplace_back(named_groups_[name]);
    for (const Rank rank : IdRange<Rank>(0, members.empty() ? narrow(ranks_) : 0)) members.push_back(rank);
    std::vector<Rank> sorted = members;
    std::ranges::sort(sorted);
    if (index(sorted.back()) >= ranks_)
      throw bad_input(fmt::format("the group {} has rank {}, but the trace has files for {}", in_quotes(name),
                                  index(sorted.back()), counted(ranks_, "rank")));
    if (std::ranges::adjacent_find(sorted) != sorted.end())
      throw bad_input(fmt::format("the group {} has a rank twice", in_quotes(name)));
    return number->second;
  }

  Count ranks_;
  const ChakraSpec& spec_;
  const AlgorithmsByCollective& algorithms_;
  Program program_;
  ChakraGroups named_groups_;
  std::map<std::string, std::uint32_t> group_numbers_;
  std::map<std::pair<Collective, Bytes>, std::uint32_t> calls_;
  std::vector<Membership> memberships_;  // of the rank being read
  std::shared_ptr<std::unordered_set<std::string>> names_ = std::make_shared<std::unordered_set<std::string>>();
  Count dependencies_ = 0, untimed_ = 0;
  bool has_used_flops_ = false;
};

}  // namespace

Program read_chakra(const std::vector<std::string>& names,
                    const std::function<std::string(std::uint32_t rank)>& bytes_of, const ChakraSpec& spec,
                    const AlgorithmsByCollective& algorithms, std::vector<std::string>& notes) {
  ChakraReader reader(names.size(), spec, algorithms);
  for (std::uint32_t rank = 0; rank < names.size(); ++rank) {
    const std::string name = printable(names[rank]);
    reader.add_rank(name, parse_chakra(name, bytes_of(rank)));
  }
  return std::move(reader).finish(notes);
}

}  // namespace fabricheck
