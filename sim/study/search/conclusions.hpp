// From the outcomes of a search's designs to its ranking, its best design, its Pareto front and its findings.
#pragma once

#include "sim/study/search/result.hpp"

namespace fabricheck {

// Fills in all that follows from the designs. Throws if every replay was refused, since the fault is then the file's.
void draw_conclusions(SearchResult& result, bool were_all_replayed);

}  // namespace fabricheck
