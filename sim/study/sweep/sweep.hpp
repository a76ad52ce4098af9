// All that can be done with the points of a sweep: validate them, size them, or run them into a folder.
#pragma once

#include "sim/study/sweep/workers.hpp"

namespace fabricheck {

struct Shard {
  Count number = 0, of = 1;
};

struct ShardOptions {
  Shard shard;
  unsigned workers = 1;
  TaskLimits limits;
  bool retries_failed = false;
};

// Makes it an error to write onto a file that the document names, whichever points read it.
void add_named_inputs(const Document& document);

class Sweep {
 public:
  // Throws if no point can be read, since the fault is then the file's. `origin` is that of the folder that it
  // will run in.
  Sweep(const Document& document, Feedback feedback, SweepOrigin origin = {});

  [[nodiscard]] Scenario load(Count point) const { return load_point(points_.document(point), origin_); }

  [[nodiscard]] const Document& document() const { return document_; }
  [[nodiscard]] const Points& points() const { return points_; }

  // One valid point with its defaults filled in, and the axes.
  [[nodiscard]] const Node& resolved() const { return *resolved_; }

  // Prepares each point without replaying it, and tells `on_invalid` of those that a run would refuse.
  void validate(const std::function<void(Count point, const Error&)>& on_invalid) const;

  // Gives `on_row` the closed forms of each point, in rows of one layout. The status is bad_input if no point is valid.
  Status size(const std::function<void(Record row)>& on_row) const;

  // Pins the input files, so that every point reads the same.
  void pin();

  // Does that, and starts the sweep in that folder or opens it there.
  Folder open(const std::string& path);
  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }  // of a pinned sweep

  // Runs what the shard lacks. Returns the worst status of a check, or throws if a signal or a changed file stopped it.
  Status run(const Folder& folder, const ShardOptions& options) const;

  // Carries out the order, and keeps its records in the folder if there is one. It throws as `run` does, with what
  // `how_far` then says.
  static void carry_out(WorkOrder order, const Folder* folder, const std::function<std::string()>& how_far);

 private:
  Document document_;
  Points points_;
  Feedback feedback_;
  SweepOrigin origin_;
  NodePtr resolved_;
  Snapshot snapshot_;
};

}  // namespace fabricheck
