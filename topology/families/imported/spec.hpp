// What a user says of a fabric that is read from a file, and what `load_files` then finds in it.
#pragma once

#include <optional>

#include "common/units.hpp"
#include "topology/shape.hpp"

namespace fabricheck {

struct ImportedFabric;

struct ImportedSpec {
  std::string file;
  std::vector<std::string> adapters;       // shell patterns for those that serve accelerators; all do if there are none
  std::optional<Bandwidth> missing_speed;  // of the cables to which the file gives none

  std::shared_ptr<const ImportedFabric> contents;
  std::shared_ptr<const Fabric> graph;
  std::vector<std::string> speed_findings;

  static std::string_view kind() { return "imported"; }
  static bool has_tier(Tier /*tier*/) { return true; }
  static LoadedFiles load_files(FabricSpec& spec, const IsGiven& is_given);
  [[nodiscard]] Sizing size(const FabricSpec& spec) const;
  [[nodiscard]] Fabric build(const FabricSpec& spec) const;
  static std::unique_ptr<Paths> paths(const Fabric& fabric);

  // What an operator would want to know: missing and uneven cables, slow links, and each leaf's oversubscription.
  static std::vector<std::string> survey(const Fabric& fabric);
};

// Throws if the fabric is an import that has not chosen its adapters, and some of them may serve no accelerator.
void require_chosen_adapters(const FabricSpec& spec);

}  // namespace fabricheck
