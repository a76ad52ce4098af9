#include <algorithm>

#include "sim/page/column_figure.hpp"
#include "sim/page/sweep_figures.hpp"
#include "sim/study/sweep/results.hpp"

namespace fabricheck::page {
namespace {

std::size_t index_in(std::vector<std::string>& names, const std::string& name) {
  const auto index = static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  if (index == names.size()) names.push_back(name);
  return index;
}

}  // namespace

std::optional<double> add_sweep_figures(Figures& figures, const SweepResults& results, RowTable& table) {
  SweepData data{results.points(), {}, {}, {}, {}};
  Summary summary(results.points());
  results.for_each([&](const PointRecord& record) {
    summary.add(record);
    for (const auto& [row, failure, does_not_fit] : record.rows) {
      if (failure) data.failed_rows.emplace_back(record.point, number_in(row, column::size).value_or(0));
      const std::optional<double> time = number_in(row, column::simulated);
      if (!time) continue;
      Record fields = row;
      fields.push_back({"point", record.point});
      table.add(record.point, fields, record.counts);
      data.samples.push_back({record.point, index_in(data.collectives, text_in(row, column::collective)),
                              index_in(data.algorithms, text_in(row, column::algorithm)),
                              number_in(row, column::ranks).value_or(0), number_in(row, column::size).value_or(0),
                              *time});
    }
  });
  add_axis_figures(figures, table);
  add_seed_figure(figures, data.points, summary);
  for (std::size_t i = 0; i < data.collectives.size(); ++i) add_winner_figure(figures, data, i);
  return summary.rate_tolerance();
}

}  // namespace fabricheck::page
