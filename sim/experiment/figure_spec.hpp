// A figure that the user asks for under `figures`.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/config/yaml.hpp"
#include "common/names.hpp"

namespace fabricheck {

enum class ScaleKind { automatic, linear, logarithmic };

inline constexpr auto scale_names = std::to_array<Named<ScaleKind>>(
    {{ScaleKind::automatic, "auto"}, {ScaleKind::linear, "linear"}, {ScaleKind::logarithmic, "log"}});

struct FigureSpec {
  // A row is drawn if its column has one of the values.
  struct Filter {
    std::string column;
    std::vector<std::string> values;
  };

  std::string name{}, title{};
  std::string x{};
  std::vector<std::string> y{}, series{};
  std::vector<Filter> where{};
  std::string x_label{}, y_label{};
  ScaleKind x_scale = ScaleKind::automatic, y_scale = ScaleKind::automatic;
  bool is_y_from_zero = true;
  std::optional<double> width_mm{};
};

// It looks at no other key of the document.
std::vector<FigureSpec> read_figures(const Document& document);

}  // namespace fabricheck
