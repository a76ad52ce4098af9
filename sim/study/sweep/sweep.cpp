#include "sim/study/sweep/sweep.hpp"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>

#include "common/inputs.hpp"
#include "common/rank_files.hpp"
#include "common/text.hpp"
#include "common/version.hpp"
#include "sim/study/claim_checks.hpp"
#include "sim/study/study.hpp"
#include "sim/study/sweep/admission.hpp"
#include "sim/study/sweep/earlier_work.hpp"
#include "sim/study/sweep/shards.hpp"
#include "sim/study/sweep/summary.hpp"
#include "topology/family.hpp"

namespace fabricheck {
namespace {

// The base point, or else one of a sample.
NodePtr resolve_some_point(const Points& points, const SweepOrigin& origin) {
  constexpr Count max_tries = 1000;
  const Document base = base_point(points);
  try {
    return load_point(base, origin).resolved;
  } catch (const Error& error) {
    for (Count point = 0; point < points.size(); point += ceil_div(points.size(), max_tries)) {
      try {
        return load_point(points.document(point), origin).resolved;
      } catch (const Error&) {
        continue;
      }
    }
    throw located(error, base);
  }
}

}  // namespace

void add_named_inputs(const Document& document) {
  std::error_code ignored;
  for (const std::string& name : template_of(document).files) {
    for (const std::string& file : files_of_ranks(name)) {
      if (std::filesystem::exists(file, ignored)) add_input(file);
    }
  }
}

Sweep::Sweep(const Document& document, Feedback feedback, SweepOrigin origin)
    : document_(document),
      points_(document),
      feedback_(std::move(feedback)),
      origin_(origin),
      resolved_(resolve_some_point(points_, origin)) {
  if (const Entry* axes = document.root->find("sweep"))
    resolved_ = with_value(resolved_, "sweep", axes->value, axes->place);
  const Record of_the_point{{"point", {}}, {"status", {}}, {"message", {}}, {"counts_verdict", {}}};
  for (const Record& columns :
       {of_the_point, in_columns(every_column(), {}), parts_columns(kinds_of()), Summary::columns()})
    points_.require_other_names(columns);
  require_claims_to_run(points_);
}

void Sweep::validate(const std::function<void(Count point, const Error&)>& on_invalid) const {
  const auto prepare_only = [](Scenario& scenario) {
    validate_experiment(scenario);
    return PointRecord();
  };
  PointEvaluator evaluator(points_, prepare_only, feedback_, origin_);
  for (Count point = 0; point < points_.size(); ++point) {
    try {
      evaluator.evaluate({point});
    } catch (const Error& error) {
      on_invalid(point, located(error, points_.document(point)));
    } catch (const std::bad_alloc&) {
      on_invalid(point, unfinished("its graph does not fit in this machine's memory"));
    }
    feedback_.progress("validating", real(point) / real(points_.size()));
  }
}

void Sweep::pin() {
  snapshot_ = take_snapshot(document_);
  pin_files(snapshot_.fingerprints);
  add_named_inputs(document_);
  require_engines(points_);
}

Folder Sweep::open(const std::string& path) {
  if (snapshot_.text.empty()) pin();
  Folder folder = Folder::create(path, snapshot_, *resolved_, points_.size());
  for (const std::string_view name : table_files) require_not_input(folder.file(name));
  if (folder.version() != program_version()) feedback_.note("this sweep was begun by fabricheck " + folder.version());
  if (folder.origin().revision < current_revision) {
    for (const std::string& note : admit_earlier_sweep(folder, points_)) feedback_.note(note);
  }
  folder.set_figures(document_);
  return folder;
}

Status Sweep::run(const Folder& folder, const ShardOptions& options) const {
  const Points points(snapshot_document(snapshot_.text));
  const Shards shards(points, options.shard.of, folder.origin());
  const auto is_ours = [&](Count point) { return shards.shard_of(point) == options.shard.number; };
  const EarlierWork earlier(folder, points, is_ours, options.retries_failed);
  Status status = earlier.status();
  const auto is_due = [&](Count point) { return !earlier.is_done(point) && is_ours(point); };
  Count due = 0;
  double cost = 0;
  for (Count point = 0; point < points.size(); ++point) {
    due += is_due(point) ? 1U : 0U;
    cost += is_due(point) ? shards.cost(point) : 0;
  }
  feedback_.note(fmt::format("{} of the sweep's {} to run", format_count(due), counted(points.size(), "point")));

  Count turn = 0;
  Count finished = 0;
  double spent = 0;
  const WorkOrder order{
      .points = points,
      .identity = folder.identity(),
      .workers = options.workers,
      .limits = options.limits,
      .next_point = [&]() -> std::optional<Count> {
        while (turn < points.size() && !is_due(shards.in_turn(turn))) ++turn;
        return turn < points.size() ? std::optional(shards.in_turn(turn++)) : std::nullopt;
      },
      .earlier_record = [&earlier](Count point) { return earlier.record(point); },
      .on_record =
          [&](Count point, std::string_view line) {
            const auto head = peek_record(line.substr(0, line.size() - 1), folder.identity());
            if (head && head->status == Status::check_failed) status = Status::check_failed;
            ++finished;
            spent += shards.cost(point);
          },
      .feedback = feedback_,
      .on_tick = [&] { feedback_.progress(fmt::format("{} of {} points", finished, due), spent / cost); },
      .is_done = [&] { return finished == due; },
  };
  carry_out(order, &folder, [&] { return fmt::format("{} of {}", format_count(finished), counted(due, "point")); });
  return status;
}

void Sweep::carry_out(WorkOrder order, const Folder* folder, const std::function<std::string()>& how_far) {
  std::optional<JournalWriter> journal;
  if (folder != nullptr) {
    order.origin = folder->origin();
    JournalWriter& writer = journal.emplace(*folder);
    order.on_record = [&writer, then = order.on_record](Count point, std::string_view line) {
      writer.append(line);
      then(point, line);
    };
    order.on_tick = [&writer, then = order.on_tick] {
      writer.sync_if_due();
      then();
    };
  }
  std::string cause;
  std::string_view remedy;
  try {
    const int signal = run_points(order);
    if (signal != 0 && !order.is_done()) cause = fmt::format("stopped by signal {} ({})", signal, strsignal(signal));
  } catch (const FileChanged& change) {
    cause = std::string(change.what()) + ", which stopped";
    remedy = "restore the file, and ";
  }
  if (journal) journal->sync();
  if (cause.empty()) return;
  if (!journal) throw unfinished(fmt::format("{} with {} finished; --out would have kept them", cause, how_far()));
  throw unfinished(
      fmt::format("{} with {} finished and kept; {}run the same command again to go on", cause, how_far(), remedy));
}

}  // namespace fabricheck
