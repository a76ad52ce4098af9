#include "topology/sizing.hpp"

namespace fabricheck {

Record closed_form_record(const Sizing& sizing, const FabricSpec& spec) {
  Record record = parts_record(sizing.formula, spec);
  record.push_back({"radix", sizing.radix});
  append(record, sizing.figures);
  append(record, {{"bisection_gbps", sizing.bisection.gbps()},
                  {"sustained_gbps", sizing.sustained.gbps()},
                  {"alpha_s", sizing.alpha.seconds},
                  {"beta_Bps", sizing.beta.bytes_per_second}});
  return record;
}

}  // namespace fabricheck
