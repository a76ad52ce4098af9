// An experiment as a sweep keeps it: whole in one text, whatever was extended or set, and with absolute file names.
#pragma once

#include <string>
#include <vector>

#include "common/config/yaml.hpp"
#include "common/pinned_files.hpp"

namespace fabricheck {

// An experiment with its file names taken out.
struct Template {
  std::string keys;                // the same whatever the name, the layout and the order of keys
  std::vector<std::string> files;  // one for each time that a file is named, in the order of `keys`
};

Template template_of(const Document& document);

struct Snapshot {
  std::string text;           // JSON, and therefore YAML
  Fingerprints fingerprints;  // of each input file

  // The same for two experiments that differ only in name, layout, order of keys, or where their input files lie.
  std::string identity;
};

// Stands for the digest of a file that cannot be read.
inline constexpr const char* unreadable_digest = "unreadable";

Snapshot take_snapshot(const Document& document);

// Its messages name no file or line, so that they are the same wherever the sweep was started.
Document snapshot_document(const std::string& text);

}  // namespace fabricheck
