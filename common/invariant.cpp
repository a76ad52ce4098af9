#include "common/invariant.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "common/error.hpp"

namespace fabricheck {

void fail_invariant(const char* condition, const char* file, int line) {
  throw unfinished(fmt::format("internal error at {}:{}: {} does not hold; please report this with the experiment",
                               std::filesystem::path(file).filename().string(), line, condition),
                   Cause::crashed);
}

}  // namespace fabricheck
