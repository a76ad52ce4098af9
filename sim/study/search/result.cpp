#include "sim/study/search/result.hpp"

#include "sim/analysis/columns.hpp"

namespace fabricheck {

Record design_record(const Design& design) {
  Record record = design.label;
  append(record, {{"objective", or_null(design.objective)},
                  {"outcome", std::string(name_of(design.outcome))},
                  {"reason", design.reason.empty() ? Value() : Value(design.reason)},
                  {column::algorithm, or_null(design.algorithm)},
                  {column::simulated, or_null(design.time)},
                  {"on_front", or_null(design.is_on_front)},
                  {"accelerators", or_null(design.accelerators)},
                  {column::ranks, or_null(design.ranks)}});
  return record;
}

}  // namespace fabricheck
