// How work fails: the exit statuses, and the exception that carries one.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace fabricheck {

// The program's exit statuses.
enum class Status { fine = 0, check_failed = 1, bad_input = 2, unfinished = 3 };

// Why work failed, for those who react to more than the status. `no_fit` is a fact about the design, unlike the others:
// its parts cannot be put together, or the job cannot run on it.
enum class Cause { stated, no_fit, out_of_memory, killed, crashed };

// The one exception type. Its message names the place, the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message, std::string key = {}, Cause cause = Cause::stated)
      : std::runtime_error(message), status_(status), cause_(cause), key_(std::move(key)) {}

  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] Cause cause() const { return cause_; }

  // The experiment key at fault, if the thrower knows no file. Whoever read the file turns it into file:line.
  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  Status status_;
  Cause cause_;
  std::string key_;
};

inline Error bad_input(const std::string& message) { return {Status::bad_input, message}; }
inline Error bad_key(std::string key, const std::string& message) {
  return {Status::bad_input, message, std::move(key)};
}
inline Error unfinished(const std::string& message, Cause cause = Cause::stated) {
  return {Status::unfinished, message, {}, cause};
}
inline Error bad_fit(std::string key, const std::string& message) {
  return {Status::bad_input, message, std::move(key), Cause::no_fit};
}
inline Error unroutable(const std::string& message) { return unfinished(message, Cause::no_fit); }

// Does the work, and blames this key for any error that names none.
template <class Work>
auto at_key(const std::string& key, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.key().empty() ? Error(error.status(), error.what(), key, error.cause()) : error;
  }
}

}  // namespace fabricheck
