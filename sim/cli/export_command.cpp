#include "sim/cli/loading.hpp"
#include "sim/output/job_exports.hpp"
#include "topology/export/exports.hpp"

namespace fabricheck {

std::vector<std::string> export_formats() {
  std::vector<std::string> names{"simgrid", "goal"};
  for (const ExportFormat& format : fabric_exports) names.emplace_back(format.name);
  return names;
}

Status export_command(const Arguments& arguments) {
  return with_experiment(arguments, [&](Scenario& scenario, Console& console) {
    for (const ExportFormat& format : fabric_exports) {
      if (format.name != arguments.export_as) continue;
      OutputFile file(arguments.output);
      format.write(scenario.network(), file);
      file.commit();
      return Status::fine;
    }
    if (arguments.export_as == "goal") {
      export_goal(scenario, arguments.output);
      return Status::fine;
    }
    for (const std::string& note : export_platform(scenario, arguments.output)) console.note(note);
    return Status::fine;
  });
}

}  // namespace fabricheck
