// What a dump says, before any meaning is given to it.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/cells.hpp"
#include "common/ids.hpp"
#include "common/line_reader.hpp"
#include "topology/spec.hpp"

namespace fabricheck {

// What a line says of a cable's speed.
struct CableSpeed {
  std::optional<double> gbps{};
  std::uint32_t lanes = 0;     // 0 if it does not tell
  std::string why_unusable{};  // it begins with the place in the file; empty if the speed can be used
};

class Inventory {
 public:
  enum class Kind { a_switch, adapter, other };

  struct Device {
    std::string id;
    std::string description;
    Kind kind = Kind::other;
    std::uint32_t ports = 0;                        // 0 if the dump does not tell
    std::uint64_t guid = 0;                         // likewise
    std::size_t line = 0;                           // of its own record; 0 while it has only been mentioned
    std::map<std::uint32_t, std::uint32_t> cables;  // by port
    std::string chassis{};                  // the same for the chips of one switch; empty if the dump does not tell
    std::string mapped_name{};              // what the far ends of its cables call it
    std::uint32_t last_port = 0;            // where it uses a port whose number is beyond `ports`
    std::string server{};                   // an adapter's, in a `cables` file
    std::vector<std::string> port_names{};  // from port 1 on; empty if the file numbers them
  };

  struct End {
    std::uint32_t device = 0, port = 0;
    std::uint64_t guid = 0;  // an adapter port's, or 0
    std::uint32_t lid = 0;

    [[nodiscard]] bool is(const End& other) const { return device == other.device && port == other.port; }
  };

  struct Cable {
    std::array<End, 2> ends;
    CableSpeed speed;
    std::size_t line = 0;
    bool is_confirmed = false;  // from its other end too
    std::optional<Tier> tier{};
    std::optional<Medium> medium{};
    bool is_internal = false;  // between the chips of a director
    bool is_left_out = false;
    std::optional<Duration> latency{};

    [[nodiscard]] const End& far_from(std::uint32_t device) const { return ends.at(ends[0].device == device ? 1 : 0); }
  };

  explicit Inventory(const LineReader& reader) : reader_(reader) {}

  // Finds it, or adds it.
  std::uint32_t device(std::string_view id);

  // Notes a cable as seen from its first end. Throws if an earlier line says otherwise.
  void connect(Cable cable);

  // Frees both its ports.
  void leave_out(Cable& cable);

  // Throws if a device has no record of its own, or a cable was seen from one end only.
  void require_whole() const;

  [[nodiscard]] std::string placed(const std::string& message) const { return reader_.place() + ": " + message; }
  [[nodiscard]] Error error(const std::string& message) const { return bad_input(placed(message)); }
  [[nodiscard]] Error error_at(std::size_t line, const std::string& message) const {
    return bad_input(reader_.place(line) + ": " + message);
  }
  template <class T>
  T need(const std::optional<T>& field) const {
    if (!field) throw error("this line is cut short or broken");
    return *field;
  }
  [[nodiscard]] std::string describe(const End& end) const;

  std::vector<Device> devices;
  std::vector<Cable> cables;
  bool has_final_names = false;       // the ids are names of ours, as in a `cables` file
  std::string no_speeds;              // says so after its place, if the file has no column for them
  std::vector<std::string> findings;  // on what was left out or inferred
  std::vector<std::string> notes;     // on what may be a slip in the file

 private:
  const LineReader& reader_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
};

// Reads the output of ibnetdiscover or iblinkinfo, an ibsim net file or a `cables` CSV, telling them apart by content.
Inventory read_inventory(LineReader& reader);

bool is_cables_header(std::string_view line);
void read_cables_csv(LineReader& reader, Inventory& inventory);

// Takes the text from the first quote to the last, since a description may have quotes of its own.
std::string_view in_outer_quotes(std::string_view text);

}  // namespace fabricheck
