// The axes of a sweep, and the points that they make.
#pragma once

#include <array>
#include <set>
#include <string>
#include <vector>

#include "common/arithmetic.hpp"
#include "common/config/keys.hpp"
#include "common/config/variants.hpp"
#include "common/config/yaml.hpp"
#include "common/record.hpp"

namespace fabricheck {

// The number that the text is for a key of this type, in bytes, seconds, watts or Gb/s; none if it is no such number.
std::optional<double> quantity_in(KeyType type, std::string_view text);

// The values that a sweep gives one key, as a list or as a range that is never written out; or named variants.
class Axis {
 public:
  // Throws if there is no such key, or the values are no list or range.
  explicit Axis(const Entry& entry);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const Place& place() const { return place_; }
  [[nodiscard]] KeyType type() const { return type_; }
  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] bool is_seed() const { return path_.starts_with("simulation.seed"); }

  // Each key that it sets there, with its value.
  [[nodiscard]] std::vector<Entry> settings(Count position) const;

  // Those that it sets anywhere.
  [[nodiscard]] std::set<std::string> keys() const;

  // For its column: a number if the key takes a plain one, and otherwise the text.
  [[nodiscard]] Value cell(Count position) const;

  // For figures: the value as a number, if it is one, and as a few words.
  [[nodiscard]] std::optional<double> quantity(Count position) const;
  [[nodiscard]] std::string label(Count position) const;

 private:
  void read_range(const Node& range);
  [[nodiscard]] Entry at(Count position) const;

  std::string path_;
  Place place_;
  KeyType type_ = KeyType::text;
  Count size_ = 0;
  std::vector<Entry> listed_;
  std::vector<Variant> variants_;
  mutable std::vector<std::string> labels_;  // of `listed_`, made when first needed
  long double from_ = 0, step_ = 0, factor_ = 0;
};

// Of routing, placement and faults.
using Seeds = std::array<Count, 3>;

// The product of a document's axes; the last varies fastest. Without a sweep there is one point.
class Points {
 public:
  // An ambiguous value on an axis is an error of every point, so it is reported when one is read.
  explicit Points(Document document);

  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }

  [[nodiscard]] Document document(Count point) const;

  // `point`, then a field for each axis.
  [[nodiscard]] Record label(Count point) const;

  // The same without the seeds' axes.
  [[nodiscard]] Record label_without_seeds(Count point) const;

  // A number for each axis of speeds, times, powers or FLOP/s, whose own field is text. These end a table's row.
  [[nodiscard]] Record quantities(Count point) const;

  // Throws if an axis has the name of one of these columns, as an axis of variants may.
  void require_other_names(const Record& columns) const;

  // Which of an axis's values the point has.
  [[nodiscard]] Count position(Count point, std::size_t axis) const {
    return point / strides_[axis] % axes_[axis].size();
  }

  // Of a valid point.
  [[nodiscard]] Seeds seeds(Count point) const;

  // The first of the points that differ from this one only in their seeds.
  [[nodiscard]] Count without_seeds(Count point) const;

  // The experiment as written, without its sweep. If it is completed, the keys that it lacks take their first swept
  // values.
  [[nodiscard]] Document base(bool is_completed) const;

 private:
  Document document_;  // without the sweep
  std::vector<Axis> axes_;
  std::vector<Count> strides_;
  Count size_ = 1;
};

// As in "point 3, fabric.servers 64".
std::string describe_point(const Record& label);

}  // namespace fabricheck
