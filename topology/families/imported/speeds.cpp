#include "topology/families/imported/speeds.hpp"

#include <fmt/format.h>

#include "common/commonest.hpp"
#include "common/text.hpp"

namespace fabricheck {

SettledSpeeds settle_speeds(const ImportedFabric& imported, const FabricSpec& spec, bool replaces_all,
                            const LineReader& reader) {
  const std::optional<Bandwidth>& missing_speed = import_of(spec).missing_speed;
  SettledSpeeds settled;
  std::vector<Bandwidth> own_speeds;
  std::string first_gap;
  Count filled = 0;
  Count unclear = 0;
  Count changed = 0;
  for (const ImportedFabric::Cable& cable : imported.cables) {
    std::optional<Bandwidth> given = spec.own_speed(cable.tier);
    if (!given && replaces_all) given = spec.link_speed;
    const auto& [gbps, lanes, why_unusable] = cable.speed;
    if (gbps && why_unusable.empty()) {
      own_speeds.push_back(from_gbps(*gbps));
      settled.of_cables.push_back(given.value_or(own_speeds.back()));
      changed += settled.of_cables.back() != own_speeds.back() ? 1U : 0U;
      continue;
    }
    if (first_gap.empty() || !(given || missing_speed)) {
      first_gap = why_unusable.empty() ? imported.no_speeds : why_unusable;
      if (first_gap.empty())
        first_gap = reader.place(cable.line) + ": this cable has no speed, or one that the tool did not know";
    }
    if (given) {
      ++unclear;
      settled.of_cables.push_back(*given);
    } else if (!why_unusable.empty()) {
      throw bad_key("fabric.file", why_unusable + "; correct that, or replace every speed with fabric.link_speed");
    } else if (missing_speed) {
      ++filled;
      own_speeds.push_back(settled.of_cables.emplace_back(*missing_speed));
    } else {
      throw bad_key("fabric.missing_speed",
                    "this key is required, to give a speed to the cables that lack one "
                    "(fabric.link_speed would replace every speed); " +
                        first_gap);
    }
  }
  if (unclear > 0 && changed > 0 && !missing_speed) {
    throw bad_key("fabric.link_speed",
                  fmt::format("this would not only fill the file's gaps, but also replace its speeds of {}; write "
                              "fabric.missing_speed instead to keep those, or both keys to replace them; {}",
                              counted(changed, "cable"), first_gap));
  }
  settled.commonest = replaces_all ? spec.link_speed : commonest(own_speeds);
  const auto report = [&settled](Count cables, std::string_view what) {
    if (cables > 0) settled.findings.push_back(counted(cables, "cable has", "cables have") + std::string(what));
  };
  report(filled, " no speed in the file, and so that of fabric.missing_speed");
  report(unclear, " no clear speed in the file, and so that of fabric.link_speed");
  report(changed, " the speed of fabric.link_speed instead of the file's");
  return settled;
}

}  // namespace fabricheck
