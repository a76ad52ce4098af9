// The figures, and the plain data that they are drawn from. A figure with nothing to show is left out.
#pragma once

#include <optional>

#include "common/arithmetic.hpp"
#include "common/record.hpp"
#include "sim/analysis/columns.hpp"
#include "sim/page/row_table.hpp"
#include "sim/page/svg.hpp"

namespace fabricheck {
class SweepResults;
}

namespace fabricheck::page {

using Figures = std::vector<Figure>;

// More algorithms than a legend has room for are left out, and the caption says so.
inline constexpr std::size_t max_series = 12;

// None unless the field is a number that arithmetic on axes cannot overflow with.
std::optional<double> number_in(const Record& record, std::string_view name);
std::string text_in(const Record& record, std::string_view name);
std::string size_label(double bytes);

// The algorithm and the size. A workload has no size.
std::string row_label(const Record& row, std::string_view separator);

// `rows` are results or predictions. `between` has more predictions, for the lines alone.
void add_size_figures(Figures& figures, const std::vector<Record>& rows, const std::vector<Record>& between,
                      const std::vector<Claim>& claims);
void add_nccl_figure(Figures& figures, const std::vector<Record>& rows);
void add_gap_figure(Figures& figures, const std::vector<Record>& rows);

// Of a training step's row. `passes` are those of the JSON's `timeline`.
void add_step_figure(Figures& figures, const Record& row);
void add_timeline_figure(Figures& figures, const Record& row, const std::vector<Record>& passes, Count passes_of_stage);

// `graph` is empty if none was built. An import is only compared with a fat tree, and may differ from it.
void add_counts_figure(Figures& figures, const Record& formula, const Record& graph, bool is_import);

// An item of `link_loads`.
struct FabricLoads {
  Record row;
  std::vector<Record> nodes, edges;
};
void add_fabric_figure(Figures& figures, const FabricLoads& loads, std::size_t number);

// `designs` and `best` are as in a search's JSON; `best` is empty if none passes.
void add_pareto_figure(Figures& figures, const std::vector<Record>& designs, const Record& best,
                       const std::string& objective);

// Also adds the rows to the table. Returns the largest rate tolerance of the rows.
std::optional<double> add_sweep_figures(Figures& figures, const SweepResults& results, RowTable& table);

}  // namespace fabricheck::page
