#include "common/config/axes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/config/axis_checks.hpp"
#include "common/config/axis_labels.hpp"
#include "common/config/keys.hpp"
#include "common/config/short_forms.hpp"
#include "common/text.hpp"
#include "common/tolerances.hpp"
#include "common/units.hpp"

namespace fabricheck {
namespace {

constexpr Count max_points = 10'000'000;

// A stored sweep may have a number such as 1.500, which meant 1.5 to the release that ran it. In a new experiment
// `ambiguities_of` refuses that.
std::string with_plain_decimals(std::string_view given) {
  std::string text(given);
  const std::size_t point = text.find('.');
  if (point != std::string::npos)
    text.insert(std::min(text.find_first_not_of("0123456789", point + 1), text.size()), "0");
  return text;
}

// In the unit of `text_of`.
long double quantity_of(KeyType type, std::string_view text) {
  switch (type) {
    case KeyType::count:
    case KeyType::choice:
      return static_cast<long double>(parse_count(text));
    case KeyType::size:
      return static_cast<long double>(parse_size(text));
    case KeyType::number:
      return parse_number(text);
    case KeyType::ratio:
      return parse_ratio(text);
    case KeyType::fraction:
      return parse_fraction(text);
    case KeyType::duration:
      return parse_duration(text).seconds * 1e6L;
    case KeyType::speed:
      return parse_bandwidth(with_plain_decimals(text)).gbps();
    case KeyType::power:
      return parse_power(with_plain_decimals(text)).watts;
    case KeyType::flops:
      return parse_flops(text);
    default:
      throw bad_input("this key takes no number, so it cannot have a range");
  }
}

bool is_whole(KeyType type) { return type == KeyType::count || type == KeyType::choice || type == KeyType::size; }

// Twelve digits, so that 0.1 + 2 x 0.1 is 0.3.
std::string text_of(KeyType type, long double value) {
  if (is_whole(type)) return std::to_string(std::llround(value));
  const char* unit =
      type == KeyType::duration ? "us" : (type == KeyType::speed ? "Gbps" : (type == KeyType::power ? "W" : ""));
  return fmt::format("{:.12g}{}", static_cast<double>(value), unit);
}

// The columns of the earlier axis would then be wrong.
std::optional<std::string> clash_of(const Axis& earlier, const Axis& later) {
  for (const std::string& first : earlier.keys()) {
    for (const std::string& second : later.keys()) {
      if (first == second) return fmt::format("the axes {} and {} both set {}", earlier.path(), later.path(), first);
      if (first.starts_with(second + "."))
        return fmt::format("{} would overwrite {}; list it first", later.path(), first);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> quantity_in(KeyType type, std::string_view text) {
  try {
    return type == KeyType::duration ? parse_duration(text).seconds : static_cast<double>(quantity_of(type, text));
  } catch (const Error&) {
    return std::nullopt;
  }
}

Axis::Axis(const Entry& entry) : path_(entry.key), place_(entry.place) {
  if (names_variants(entry)) {
    variants_ = read_variants(entry);
    size_ = variants_.size();
    return;
  }
  try {
    require_sweepable(path_);
    type_ = find_key(path_)->type;
    const Node& values = *entry.value;
    if (values.kind == Node::Kind::map && (values.find("from") != nullptr || values.find("to") != nullptr)) {
      read_range(values);
      return;
    }
    if (values.kind != Node::Kind::null)
      listed_ = values.kind == Node::Kind::list ? values.entries : std::vector{entry};
    size_ = listed_.size();
    if (size_ == 0) throw bad_input("this axis has no values");
    std::set<std::string> seeds;
    for (const Entry& value : is_seed() ? listed_ : std::vector<Entry>()) {
      if (!seeds.insert(to_flow_text(*value.value)).second)
        throw bad_input("a seed is listed twice, and would count as two samples");
    }
  } catch (const Error& error) {
    throw bad_input(fmt::format("{}: sweep: {}: {}", place_.text(), printable(path_), error.what()));
  }
}

void Axis::read_range(const Node& range) {
  const std::vector<std::string> known{"from", "to", "step", "factor"};
  for (const Entry& entry : range.entries) {
    if (std::count(known.begin(), known.end(), entry.key) > 0) continue;
    throw bad_input(fmt::format("unknown key {} in a range, which takes {}{}", in_quotes(entry.key), join(known, ", "),
                                suggestion(entry.key, known, "known key")));
  }
  const auto get = [&range](std::string_view name, KeyType type) {
    if (range.find(name) == nullptr) throw bad_input(fmt::format("a range needs `{}`", name));
    return quantity_of(type, range.find(name)->value->text);
  };
  const bool has_step = range.find("step") != nullptr;
  const bool has_factor = range.find("factor") != nullptr;
  if (has_step && has_factor) throw bad_input("a range has a step or a factor, not both");
  from_ = get("from", type_);
  const long double to = get("to", type_);
  if (to < from_) throw bad_input("a range runs upwards, so `to` cannot be below `from`");

  long double steps = 0;
  if (has_factor || (!has_step && type_ == KeyType::size)) {
    factor_ = has_factor ? get("factor", KeyType::number) : 2;
    if (factor_ <= 1 || from_ == 0) throw bad_input("a range by factor needs a factor above 1, and `from` above 0");
    if (is_whole(type_) && from_ * (factor_ - 1) < 1) throw bad_input("with this factor whole numbers would repeat");
    steps = std::log(to / from_) / std::log(factor_);
  } else {
    step_ = !has_step && is_whole(type_) ? 1 : get("step", type_);
    if (step_ == 0) throw bad_input("the step must be above 0");
    steps = (to - from_) / step_;
  }
  const long double slack = is_whole(type_) && factor_ == 0 ? 0 : tolerance::step * (1 + steps);
  size_ = static_cast<Count>(std::min(steps + slack, static_cast<long double>(max_points))) + 1;
}

Entry Axis::at(Count position) const {
  if (!listed_.empty()) return listed_[position];
  const auto i = static_cast<long double>(position);
  const long double value = factor_ == 0 ? from_ + i * step_ : from_ * std::pow(factor_, i);
  // A tolerance of 1 or more must be a percentage.
  const bool is_percent =
      type_ == KeyType::fraction && find_key(path_)->check != nullptr && value + tolerance::step >= 1;
  return {{}, place_, make_scalar(is_percent ? text_of(type_, 100 * value) + "%" : text_of(type_, value))};
}

std::vector<Entry> Axis::settings(Count position) const {
  if (!variants_.empty()) return variants_[position].settings;
  Entry setting = at(position);
  setting.key = path_;
  return {setting};
}

std::set<std::string> Axis::keys() const {
  if (variants_.empty()) return {path_};
  std::set<std::string> paths;
  for (const Variant& variant : variants_) {
    for (const Entry& setting : variant.settings) paths.insert(setting.key);
  }
  return paths;
}

Value Axis::cell(Count position) const {
  if (!variants_.empty()) return variants_[position].name;
  const NodePtr node = at(position).value;
  if (node->kind == Node::Kind::null) return {};
  if (!node->is_scalar()) return to_flow_text(*node);
  try {
    if (type_ == KeyType::count || (type_ == KeyType::choice && is_digit(node->text[0])))
      return parse_count(node->text);
    if (type_ == KeyType::size) return parse_size(node->text);
    if (type_ == KeyType::number || type_ == KeyType::ratio || type_ == KeyType::fraction) {
      return static_cast<double>(quantity_of(type_, node->text));
    }
  } catch (const Error&) {
    // The point will fail with the reason; its column shows what was written.
  }
  return node->text;
}

std::optional<double> Axis::quantity(Count position) const {
  if (!variants_.empty()) return std::nullopt;
  const NodePtr node = at(position).value;
  if (!node->is_scalar()) return std::nullopt;
  return quantity_in(type_ == KeyType::text ? KeyType::number : type_, node->text);
}

std::string Axis::label(Count position) const {
  if (!variants_.empty()) return variants_[position].name;
  if (const std::optional<double> number = quantity(position)) {
    if (type_ == KeyType::size) return format_size(static_cast<Bytes>(*number));
    if (type_ == KeyType::speed) return format_gbps(*number);
    return type_ == KeyType::count ? format_amount(*number) : at(position).value->text;
  }
  if (labels_.empty()) labels_ = labels_of(listed_, type_ == KeyType::file);
  return labels_.at(position);
}

Points::Points(Document document) : document_(std::move(document)) {
  const Entry* found = document_.root->find("sweep");
  if (found == nullptr) return;
  const Entry sweep = *found;
  if (sweep.value->kind != Node::Kind::map && sweep.value->kind != Node::Kind::null) {
    throw bad_input(sweep.place.text() + ": sweep: this takes a map from key paths to their values");
  }
  std::vector<std::string> errors;
  for (const Entry& entry : sweep.value->entries) {
    try {
      size_ *= axes_.emplace_back(entry).size();
      std::ranges::copy(ambiguities_of(entry), std::back_inserter(document_.errors));
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
    if (size_ > max_points) throw bad_input(sweep.place.text() + ": sweep: it is past the limit of 10 million points");
  }
  for (const Axis& axis : axes_) {
    for (const Axis* earlier = axes_.data(); earlier != &axis; ++earlier) {
      if (const std::optional<std::string> clash = clash_of(*earlier, axis))
        errors.push_back(sweep.place.text() + ": sweep: " + printable(*clash));
    }
    strides_.push_back((strides_.empty() ? size_ : strides_.back()) / axis.size());
  }
  if (!errors.empty()) throw bad_input(join(errors, "\n"));
  document_.root = with_value(document_.root, "sweep", make_empty(Node::Kind::null), sweep.place);
  static_cast<void>(this->document(0));  // throws now if an axis has no place in the experiment
}

Document Points::document(Count point) const {
  Document document = document_;
  document.has_other_points = size_ > 1;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    for (const Entry& setting : axes_[i].settings(position(point, i)))
      document.root = with_value(document.root, setting.key, setting.value, setting.place);
  }
  return document;
}

Record Points::label(Count point) const {
  Record record{{"point", point}};
  for (std::size_t i = 0; i < axes_.size(); ++i) record.push_back({axes_[i].path(), axes_[i].cell(position(point, i))});
  return record;
}

Record Points::label_without_seeds(Count point) const {
  Record record{{"point", point}};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (!axes_[i].is_seed()) record.push_back({axes_[i].path(), axes_[i].cell(position(point, i))});
  }
  return record;
}

Record Points::quantities(Count point) const {
  Record record;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    for (const auto& [type, unit] : {std::pair{KeyType::speed, "_gbps"},
                                     {KeyType::duration, "_s"},
                                     {KeyType::power, "_w"},
                                     {KeyType::flops, "_flops"}}) {
      if (axes_[i].type() == type)
        record.push_back({axes_[i].path() + unit, or_null(axes_[i].quantity(position(point, i)))});
    }
  }
  return record;
}

void Points::require_other_names(const Record& columns) const {
  for (const Axis& axis : axes_) {
    if (std::ranges::count(columns, axis.path(), &Field::name) == 0) continue;
    throw bad_input(fmt::format("{}: sweep: the results have a column {} of their own; give this axis another name",
                                axis.place().text(), in_quotes(axis.path())));
  }
}

Seeds Points::seeds(Count point) const {
  static const std::vector<const Key*> streams = keys_under("simulation.seed");
  const NodePtr root = document(point).root;
  Seeds seeds{};
  for (std::size_t i = 0; i < streams.size(); ++i) {
    const NodePtr seed = value_at(root, streams[i]->path);
    seeds.at(i) = parse_count(seed ? seed->text : streams[i]->default_text);
  }
  return seeds;
}

Count Points::without_seeds(Count point) const {
  Count first = point;
  for (std::size_t i = 0; i < axes_.size(); ++i) first -= axes_[i].is_seed() ? position(point, i) * strides_[i] : 0;
  return first;
}

Document Points::base(bool is_completed) const {
  Document document = document_;
  for (const Axis& axis : axes_) {
    for (const Entry& setting : axis.settings(0)) {
      if (is_completed && !value_at(document.root, setting.key))
        document.root = with_value(document.root, setting.key, setting.value, setting.place);
    }
  }
  return document;
}

std::string describe_point(const Record& label) {
  std::vector<std::string> parts;
  for (const Field& field : label) parts.push_back(field.name + " " + plain_text(field.value));
  return join(parts, ", ");
}

}  // namespace fabricheck
