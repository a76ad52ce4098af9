// The speed of each cable of an import, from its file, `fabric.missing_speed` and `fabric.link_speed`.
#pragma once

#include "topology/families/imported/imported_fabric.hpp"

namespace fabricheck {

struct SettledSpeeds {
  std::vector<Bandwidth> of_cables;
  Bandwidth commonest;                // before any tier above the endpoints' is replaced
  std::vector<std::string> findings;  // on those that are not the file's
};

// `replaces_all` says that `fabric.link_speed` has a speed for the endpoints. Throws if a cable is left without a
// speed, or if that key may be meant only to fill the file's gaps but would replace more.
SettledSpeeds settle_speeds(const ImportedFabric& imported, const FabricSpec& spec, bool replaces_all,
                            const LineReader& reader);

}  // namespace fabricheck
