// Reads the output of iblinkinfo, with or without -l.
#pragma once

#include "common/scanner.hpp"
#include "topology/families/imported/inventory.hpp"

namespace fabricheck {

class LinkInfoReader {
 public:
  LinkInfoReader(const LineReader& reader, Inventory& inventory) : reader_(reader), inventory_(inventory) {}

  // False if the line is none of iblinkinfo's.
  bool read(std::string_view line);

  // Adds the devices and cables to the inventory. A line names its far end only by LID, so this needs all the lines.
  void finish();

 private:
  struct End {
    std::uint64_t guid = 0;  // of the port; all the ports of a switch have the same
    std::uint32_t lid = 0, port = 0;
    std::string description;
  };

  struct Port {
    End near;
    std::optional<Inventory::Kind> kind;  // -l does not tell
    std::optional<End> far;
    CableSpeed speed;
    std::size_t line = 0;
    std::uint32_t device = 0;
  };

  bool read_heading(std::string_view line);
  void read_port(std::string_view line);
  void read_socket(Scanner& scanner, End& end) const;
  void add_devices();
  [[nodiscard]] const Port& far_port(const Port& port, const End& far,
                                     const std::vector<const Port*>& candidates) const;

  const LineReader& reader_;
  Inventory& inventory_;
  Port heading_;  // what the last heading says of the ports under it
  std::vector<Port> ports_;
  Count inactive_ = 0;
};

}  // namespace fabricheck
