// What a family of fabrics must offer, and the catalogue of families.
#pragma once

#include <functional>
#include <memory>

#include "common/config/keys.hpp"
#include "topology/fabric.hpp"
#include "topology/paths.hpp"
#include "topology/sizing.hpp"

namespace fabricheck {

class KeyReader;

struct LoadedFiles {
  Record defaults;  // the values that the files gave to keys that the user left out; null removes a default
  std::vector<std::string> notes;
};
using IsGiven = std::function<bool(const std::string& key)>;

// A family has no state. What the user says of one fabric is a struct of the family's own, in `FabricSpec::parameters`.
class Family {
 public:
  virtual ~Family() = default;

  // The values of `fabric.kind` that choose it.
  [[nodiscard]] virtual std::vector<std::string> names() const = 0;
  [[nodiscard]] virtual Kinds kinds() const = 0;
  [[nodiscard]] virtual KeySection keys() const = 0;

  // Sets the parameters, and calls `read_servers` and `read_hardware` for the keys that the families share.
  virtual void read(KeyReader& keys, FabricSpec& spec) const = 0;

  // The closed forms, for which no graph is built. Throws if the switches cannot make the fabric.
  [[nodiscard]] virtual Sizing size(const FabricSpec& spec) const = 0;
  [[nodiscard]] virtual Fabric build(const FabricSpec& spec) const = 0;

  // The hops among which routing may choose on the intact fabric, which must outlive them.
  [[nodiscard]] virtual std::unique_ptr<Paths> paths(const FabricSpec& spec, const Fabric& fabric) const = 0;

  // A family that is read from files parses them, and completes the spec, before anything is sized or built.
  [[nodiscard]] virtual bool is_from_file() const { return false; }
  virtual LoadedFiles load_files(FabricSpec& /*spec*/, const IsGiven& /*is_given*/) const { return {}; }

  // The family's own findings on the graph, beyond the audit's.
  [[nodiscard]] virtual std::vector<std::string> survey(const Fabric& /*fabric*/) const { return {}; }

  // Throws if the spec says enough to describe the fabric, but too little to run a job on it.
  virtual void require_runnable(const FabricSpec& /*spec*/) const {}
};

using Families = std::vector<const Family*>;
const Families& family_catalogue();

// The kinds of all these families, each once and in order.
Kinds kinds_of(const Families& families = family_catalogue());

// Throws if a shortest path of so many cables is past the limit of a graph.
void require_short_paths(Count cables, const std::string& key);

// The family's `size` and `build`, after the checks that all families need.
Sizing size_fabric(const FabricSpec& spec);
Fabric build_fabric(const FabricSpec& spec);

}  // namespace fabricheck
