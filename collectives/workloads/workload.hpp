// What a job runs: one collective, a file's program, a training step or traffic. Each gives one row of results.
#pragma once

#include <memory>

#include "collectives/program/program.hpp"
#include "common/table/row.hpp"

namespace fabricheck {

// What a group of a program's ranks knows of where it runs. Inside one domain it is priced at the scale-up links.
struct GroupPlace {
  JobShape shape;
  CostModel model;
};

// What synthetic traffic may know of where it runs.
struct TrafficPlace {
  // What a pattern asks of the network, if each sender sends one byte over its partners.
  struct Demand {
    double busiest_seconds = 0;  // that a link needs
    double longest_latency = 0;
  };

  std::uint64_t seed = 1;
  double port_rate = 1;                        // what an accelerator's ports carry, or one cable if it forwards
  std::vector<std::uint32_t> group_of_rank{};  // empty unless the fabric is a dragonfly
  std::vector<std::uint32_t> host_ids{};       // by accelerator, if the fabric's file numbers its hosts
  std::function<Demand(const Traffic& traffic)> demand_of{};
};

// All that a workload may know of where it runs.
struct JobContext {
  using CallTime = std::function<double(std::uint32_t group, std::uint32_t call)>;

  JobShape shape;  // of each of the job's groups
  CostModel model;
  // The time of a program on the ideal network, where each message has this cost and each collective its given time.
  std::function<double(const Program& program, const Cost& cost, const CallTime& call_time)> ideal_time{};
  std::function<GroupPlace(std::span<const Rank> members)> place_of_group{};
  bool domains_span_servers = false;
  std::function<TrafficPlace()> traffic_place{};
};

// What a workload needs to know of the fabric before it is placed.
struct ServerFacts {
  Count accelerators = 1;
  bool is_scale_up_stated = false;  // the experiment gives the links, or says that there are none
};

// What one rank of a workload stands for.
enum class RankKind { accelerator, server };

// What a replay tells the workload.
struct ReplayFacts {
  double time = 0;      // infinite for traffic past saturation
  double lateness = 0;  // the part of that time which late ranks caused
  std::array<AxisTraffic, parallel_axes> traffic{};
  std::optional<std::string> busiest_tier{};  // of the network, and so without the scale-up links
  double busiest_seconds = 0;                 // what the busiest link there needs for its bytes
  double bottleneck_seconds = 0;              // and what the busiest of all links does
  TrafficTally tally{};
};

// Which ranks' computations a report draws, and what it calls them.
struct TimelineSpec {
  Count stride = 1, lanes = 1;  // it draws so many ranks, this far apart
  Record head;
  std::function<Record(Count lane, std::uint32_t origin)> describe;
};

// Where a predicted time comes from.
enum class Basis : std::uint8_t {
  catalogue,      // a formula of ours that is exact but for its caveats, so any other difference is a mismatch
  formula,        // the user's formula, or the usual one of the field
  longest_chain,  // a run of the program on the ideal network
};

class Workload;

// A workload's time before any replay. Its fields are those of the workload's own columns.
struct Prediction : Row {
  std::shared_ptr<const Workload> workload;
  Count ranks = 1;  // of one group
  Cost cost{};
  double time = 0;  // infinite for traffic past saturation
  Caveats caveats{};
  Record variables{};                      // what users' formulas may name, beyond the fabric's
  std::vector<Prediction> alternatives{};  // if it can run in several ways, of which the fastest replay counts
  double relative_work = 1;                // of its replay, among such alternatives
  std::function<std::string(double gap)> why_schedule_differs{};
  std::optional<TimelineSpec> timeline{};
  std::optional<double> measured{};
  std::optional<Count> groups{};  // if the job is cut into some

  // The least and the most by which the caveats let the schedule exceed `time` on an ideal network.
  [[nodiscard]] std::pair<double, double> declared_gap() const;
  [[nodiscard]] bool allows(double schedule_gap) const;
};

// A difference is worth a sentence from this part of the time on.
inline constexpr double large_gap = 0.02;

// One run of an algorithm, by its formula. It has no workload yet.
Prediction predict_algorithm(const Algorithm& algorithm, const JobShape& shape, const CostModel& model, Bytes size);

class Workload : public std::enable_shared_from_this<Workload> {
 public:
  // What one collective is on, where the workload is no more than that.
  struct Buffer {
    Collective collective;
    Bytes size;
  };

  Workload(std::string name, Basis basis, std::optional<Buffer> buffer = {})
      : name_(std::move(name)), basis_(basis), buffer_(buffer) {}
  virtual ~Workload() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string label() const;  // as in "ring at 1 GiB"
  [[nodiscard]] Basis basis() const { return basis_; }
  [[nodiscard]] const std::optional<Buffer>& buffer() const { return buffer_; }
  [[nodiscard]] Bytes size() const { return stated_size().value_or(0); }

  // That of its buffer, or of its messages. It tells apart the rows of one workload.
  [[nodiscard]] virtual std::optional<Bytes> stated_size() const {
    return buffer_ ? std::optional(buffer_->size) : std::nullopt;
  }

  // Itself or, if its keys list several sizes, a workload for each.
  virtual std::vector<std::shared_ptr<Workload>> rows() { return {shared_from_this()}; }
  [[nodiscard]] bool is_nccl() const { return algorithm() != nullptr && algorithm()->is_nccl(); }

  // Reads its files, and gives notes on them. This comes before all that follows, and reading the keys does not do it.
  virtual std::vector<std::string> load(const ServerFacts& /*server*/) { return {}; }

  [[nodiscard]] virtual std::shared_ptr<const Program> program(const JobContext& context) const = 0;

  // Throws if it cannot run there. By default the time is the program's on the ideal network.
  [[nodiscard]] virtual Prediction predict(const JobContext& context) const;

  // The predicted time alone, for fits, which try costs that no user gave.
  [[nodiscard]] virtual double time(const JobContext& context) const { return predict(context).time; }

  // Throws if a schedule that the user wrote is wrong, which takes longer to find than a prediction.
  virtual void verify(const JobContext& /*context*/) const {}

  // Adds the values of its columns that need a replay, and a failure for each of its own checks that fails.
  virtual void report(const Prediction& /*prediction*/, const JobContext& /*context*/, const ReplayFacts& /*replay*/,
                      Row& /*row*/) const {}

  [[nodiscard]] virtual Columns columns() const { return {}; }

  // What a terminal shows below the table of results. `row` has all the fields that are known.
  [[nodiscard]] virtual std::string details(const Prediction& /*prediction*/, const Record& /*row*/,
                                            const Style& /*style*/) const {
    return {};
  }

  // The same collective on another buffer. Null unless it has a buffer.
  [[nodiscard]] virtual std::shared_ptr<Workload> with_size(Bytes /*size*/) const { return nullptr; }

  // The algorithm of which it is one run, if it is. The job is then that schedule, which allows more shortcuts.
  [[nodiscard]] virtual const Algorithm* algorithm() const { return nullptr; }

  // Every algorithm that it may run.
  [[nodiscard]] virtual std::span<const Algorithm> algorithms() const { return {}; }

  // A file fixes these. A program that `names_ports` may mean either kind of rank.
  [[nodiscard]] virtual std::optional<Count> ranks() const { return std::nullopt; }
  [[nodiscard]] virtual std::optional<RankKind> rank_kind() const { return std::nullopt; }
  [[nodiscard]] virtual bool names_ports() const { return false; }

 protected:
  // Gives a prediction that lacks only its time.
  [[nodiscard]] Prediction blank_prediction(const JobContext& context) const;

 private:
  std::string name_;
  Basis basis_;
  std::optional<Buffer> buffer_;
};

}  // namespace fabricheck
