// The result of a family's closed forms.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "topology/bill.hpp"

namespace fabricheck {

// All that the closed forms say about a fabric. No graph is needed for it.
struct Sizing {
  Count servers = 0;
  Count accelerators = 0;
  Count radix = 0;  // of the switches that have endpoints, at their speed
  bool isolated_rails = false;
  bool has_formula = true;  // otherwise all of this is the graph's own
  Parts formula;
  std::optional<Parts> even;                  // by the rule of even wiring, in the families that have it
  std::vector<std::string> why_even_differs;  // from the formula; empty if it does not
  std::optional<Parts> expected;          // what the graph must have; empty if the formula is only there for comparison
  std::map<Tier, Bandwidth> tier_speeds;  // the commonest, where cables may differ
  Bandwidth bisection;
  Bandwidth sustained;  // per accelerator
  Duration alpha;
  Bandwidth beta;
  Count longest_hops = 0;             // in a torus: the cables of the path that alpha is for,
  Duration hop_latency{};             // and what each of them adds
  Record figures;                     // the family's own: tiers and ratios, or blocking factor and most groups
  Record parameters;                  // what else a claim's formula may name
  std::string summary;                // a line or a few on its switches, for headings
  std::vector<std::string> findings;  // where a quicker count or another rounding would differ

  // What its graph will have, if it is designed.
  [[nodiscard]] const Parts& as_built() const { return expected ? *expected : formula; }
};

// The formula's parts list followed by the other closed forms.
Record closed_form_record(const Sizing& sizing, const FabricSpec& spec);

}  // namespace fabricheck
