#include "sim/study/sweep/workers.hpp"

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "common/scheduler.hpp"
#include "common/text.hpp"
#include "sim/study/records.hpp"
#include "sim/study/study.hpp"

namespace fabricheck {
namespace {

PointRecord run_rows(Scenario& scenario) {
  const Experiment& experiment = scenario.experiment;
  RunOptions options;
  options.isolates_flow_engine = false;
  options.advises = false;
  const StudyResult result = run_experiment(scenario, options);
  std::vector<std::string> remarks = failures_of(result);
  std::ranges::copy(cautions_of(result), std::back_inserter(remarks));
  PointRecord record{.status = result.status(), .message = join(remarks, "; "), .remarks = remarks};
  for (Record& row : result_records(experiment, result)) record.rows.push_back({std::move(row)});
  record.counts = {{"counts_verdict", verdict_value(result.counts_verdict)}};
  append(record.counts, parts_record(*result.graph, experiment.fabric));
  return record;
}

// Blocks the signals that stop a sweep, and reads them from a descriptor instead. The children inherit the block, so
// that a signal to the whole group cannot make a point look as if it had failed.
class StopSignals {
 public:
  StopSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) sigaddset(&signals, signal);
    struct sigaction hangup {};
    if (sigaction(SIGHUP, nullptr, &hangup) == 0 && hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // nohup
    sigprocmask(SIG_BLOCK, &signals, &before_);
    descriptor_ = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    prctl(PR_SET_CHILD_SUBREAPER, 1);  // a dead worker's children become ours to wait for
  }
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  // After a stop they stay blocked, since schedulers send more than one.
  ~StopSignals() {
    close(descriptor_);
    if (received_ == 0) sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

  int received() {
    signalfd_siginfo info{};
    if (read(descriptor_, &info, sizeof info) == sizeof info) received_ = static_cast<int>(info.ssi_signo);
    return received_;
  }

 private:
  sigset_t before_{};
  int descriptor_, received_ = 0;
};

// A request is a PointTask. A reply is the notes since the last one, a line each, and then the record's line.
class Workers {
 public:
  explicit Workers(const WorkOrder& order)
      : order_(order),
        evaluator_(order.points, run_rows, {[this](const std::string& note) { notes_ += printable(note) + "\n"; }},
                   order.origin),
        scheduler_({[this](const std::string& request) { return reply_to(request); }, ProcessPool::Children::reused,
                    order.workers, [this] { return start_next_point(); }, order.limits}) {}

  void work(StopSignals& signals) {
    const auto goes_on = [&] {
      order_.on_tick();
      return !order_.is_done() && signals.received() == 0;
    };
    scheduler_.run(goes_on, signals.descriptor());
  }

 private:
  using Attempt = std::shared_ptr<PointAttempt>;

  std::string reply_to(const std::string& request) {
    PointTask task;
    std::memcpy(&task, request.data(), sizeof task);
    const std::string line = encode_record(evaluator_.evaluate(task), order_.identity);
    return std::exchange(notes_, {}) + line;
  }

  bool start_next_point() {
    const std::optional<Count> point = order_.next_point();
    if (point) start(std::make_shared<PointAttempt>(*point, order_.earlier_record(*point)));
    return point.has_value();
  }

  void start(const Attempt& attempt) {
    const PointTask task = *attempt->task();
    scheduler_.submit({reinterpret_cast<const char*>(&task), sizeof task}, [=, this](const TaskOutcome& outcome) {
      if (outcome.kind == TaskOutcome::Kind::replied) return take_reply(attempt, task, outcome.reply);
      take(attempt, failure_of(task, outcome), outcome.kind != TaskOutcome::Kind::threw);
    });
  }

  [[nodiscard]] PointRecord failure_of(const PointTask& task, const TaskOutcome& outcome) const {
    const Error& error = outcome.error;
    const std::string subject = task.kind == PointTask::Kind::one_row ? "it " : "the point ";
    std::string message = error.key().empty() ? "" : error.key() + ": ";
    if (outcome.kind == TaskOutcome::Kind::died) message = subject + "could not finish: ";
    if (outcome.kind == TaskOutcome::Kind::timed_out) message = subject;
    message += replace_all(error.what(), "\n", "; ");
    if (order_.limits.memory && error.cause() != Cause::stated && error.cause() != Cause::no_fit)
      message += "; the memory limit is " + format_size(*order_.limits.memory);
    return {.point = task.point,
            .status = error.status(),
            .message = message,
            .does_not_fit = error.cause() == Cause::no_fit};
  }

  void take_reply(const Attempt& attempt, const PointTask& task, std::string_view line) {
    for (std::size_t end = line.find('\n'); end + 1 < line.size(); end = line.find('\n')) {
      order_.feedback.note(std::string(line.substr(0, end)));
      line.remove_prefix(end + 1);
    }
    if (task.kind == PointTask::Kind::whole) return finish(task.point, line);  // without the cost of parsing it
    take(attempt, decode_record(line), false);
  }

  void take(const Attempt& attempt, PointRecord outcome, bool was_stopped) {
    attempt->take(std::move(outcome), was_stopped);
    if (attempt->task()) return start(attempt);
    finish(attempt->record().point, encode_record(attempt->record(), order_.identity));
  }

  void finish(Count point, std::string_view line) {
    scheduler_.fill();  // first, so that the worker does not wait for the disk
    order_.on_record(point, line);
  }

  const WorkOrder& order_;
  std::string notes_;  // this and the evaluator are used only in the children
  PointEvaluator evaluator_;
  Scheduler scheduler_;
};

}  // namespace

int run_points(const WorkOrder& order) {
  using Clock = std::chrono::steady_clock;
  StopSignals signals;
  Workers(order).work(signals);
  // A worker's own child is killed as the worker dies. Give it a moment to go.
  for (const auto deadline = Clock::now() + std::chrono::seconds(1); Clock::now() < deadline;) {
    const pid_t ended = waitpid(-1, nullptr, WNOHANG);
    if (ended < 0) break;
    if (ended == 0) usleep(1000);
  }
  return signals.received();
}

}  // namespace fabricheck
