// Runs the Python package, which draws the page and the figures of a report.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/report/data.hpp"

namespace fabricheck {

struct Report {
  std::string html;
  std::vector<std::pair<std::string, std::string>> figures;  // the name and the bytes of each file
  std::vector<std::string> notes, errors;                    // on the figures, such as the user's that are left out
};

// Throws, saying what to install, unless some Python can draw. It is the one that FABRICHECK_PYTHON names, or else the
// first that can of `python3` on the PATH and the system's.
void require_python_for_figures();

// `figure_format` is empty if no files are wanted.
Report draw_report(const std::function<void(const WriteLine&)>& write_data, bool has_page,
                   const std::string& figure_format = {});

}  // namespace fabricheck
