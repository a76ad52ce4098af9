// The family of fabrics that are read from a file: what a user says of one, and what `load_files` then finds in it.
#pragma once

#include <optional>

#include "common/units.hpp"
#include "topology/families/clos/kinds.hpp"
#include "topology/families/dragonfly/kinds.hpp"
#include "topology/family.hpp"

namespace fabricheck {

struct ImportedFabric;

struct ImportedSpec {
  std::string file;
  std::vector<std::string> adapters;       // shell patterns for those that serve accelerators; all do if there are none
  std::optional<Bandwidth> missing_speed;  // of the cables to which the file gives none

  std::shared_ptr<const ImportedFabric> contents;
  std::shared_ptr<const Fabric> graph;
  std::vector<std::string> speed_findings;
};

class ImportedFamily final : public Family {
 public:
  [[nodiscard]] std::vector<std::string> names() const override { return {"imported"}; }
  [[nodiscard]] Kinds kinds() const override {
    return {{tree_roles.begin(), tree_roles.end()},
            {Tier::endpoint, leaf_spine_cable, spine_core_cable, Tier::local, global_cable}};
  }
  [[nodiscard]] KeySection keys() const override;
  void read(KeyReader& keys, FabricSpec& spec) const override;
  [[nodiscard]] Sizing size(const FabricSpec& spec) const override;
  [[nodiscard]] Fabric build(const FabricSpec& spec) const override;
  [[nodiscard]] std::unique_ptr<Paths> paths(const FabricSpec& spec, const Fabric& fabric) const override;
  [[nodiscard]] bool is_from_file() const override { return true; }
  LoadedFiles load_files(FabricSpec& spec, const IsGiven& is_given) const override;

  // What an operator would want to know: missing and uneven cables, slow links, and each leaf's oversubscription.
  [[nodiscard]] std::vector<std::string> survey(const Fabric& fabric) const override;

  // Throws if the adapters have not been chosen, and some of them may serve no accelerator.
  void require_runnable(const FabricSpec& spec) const override;
};

const Family* imported_family();

inline const ImportedSpec& import_of(const FabricSpec& spec) {
  return std::any_cast<const ImportedSpec&>(spec.parameters);
}
inline ImportedSpec& import_of(FabricSpec& spec) { return std::any_cast<ImportedSpec&>(spec.parameters); }

}  // namespace fabricheck
