#include "common/process_pool.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstring>
#include <memory>
#include <utility>

#include "common/pinned_files.hpp"
#include "common/text.hpp"

namespace fabricheck {
namespace {

// Requests and replies alike are this header, then an error's key, then the text.
struct Header {
  Status status = Status::fine;
  Cause cause = Cause::stated;
  std::size_t is_file_change = 0, key_bytes = 0, text_bytes = 0;
};

// Nothing is sent if the other end has gone, which its reader finds out.
void send_message(int channel, Header header, const std::string& text, const std::string& key = {}) {
  header.key_bytes = key.size();
  header.text_bytes = text.size();
  const std::string whole = std::string(reinterpret_cast<const char*>(&header), sizeof header) + key + text;
  for (std::string_view rest = whole; !rest.empty();) {
    const ssize_t sent = send(channel, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return;
    if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

bool receive_all(int channel, void* bytes, std::size_t size) {
  for (std::size_t have = 0; have < size;) {
    const ssize_t got = read(channel, static_cast<char*>(bytes) + have, size - have);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    if (got > 0) have += static_cast<std::size_t>(got);
  }
  return true;
}

// False if the other end has gone.
bool receive_message(int channel, Header& header, std::string& body) {
  if (!receive_all(channel, &header, sizeof header)) return false;
  body.resize(header.key_bytes + header.text_bytes);
  return receive_all(channel, body.data(), body.size());
}

void serve(int channel, const ProcessPool::Work& work, ProcessPool::Children children) {
  Header header;
  for (std::string request; receive_message(channel, header, request);) {
    try {
      send_message(channel, {}, work(request));
    } catch (const Error& error) {
      send_message(channel, {error.status(), error.cause()}, error.what(), error.key());
    } catch (const std::bad_alloc&) {
      send_message(channel, {Status::unfinished, Cause::out_of_memory}, "out of memory");
    } catch (const FileChanged& change) {
      send_message(channel, {.is_file_change = 1}, change.what());
    }
    if (children == ProcessPool::Children::one_task_each) return;
  }
}

}  // namespace

SharedNumbers shared_numbers(std::size_t count) {
  const std::size_t bytes = (count + 1) * sizeof(std::atomic<double>);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {static_cast<std::atomic<double>*>(memory), [bytes](void* mapped) { munmap(mapped, bytes); }};
}

class ProcessPool::Child {
 public:
  explicit Child(const ProcessPool& pool) : output_(memfd_create("output", MFD_CLOEXEC)) {
    std::array<int, 2> ends{-1, -1};
    const pid_t parent = getpid();
    static_cast<void>(std::fflush(nullptr));
    if (output_ >= 0 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) pid_ = fork();
    if (pid_ < 0) {
      const int cause = errno;
      for (const int descriptor : {ends[0], ends[1], output_}) close(descriptor);
      throw unfinished(fmt::format("cannot start a child process: {}", std::strerror(cause)),
                       cause == ENOMEM ? Cause::out_of_memory : Cause::stated);
    }
    close(ends.at(pid_ > 0 ? 1 : 0));
    channel = ends.at(pid_ > 0 ? 0 : 1);
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    dup2(output_, STDOUT_FILENO);
    dup2(output_, STDERR_FILENO);
    if (const std::optional<Bytes>& bytes = pool.limits_.memory) {
      const rlimit limit{*bytes, *bytes};
      setrlimit(RLIMIT_DATA, &limit);
    }
    try {
      serve(channel, pool.work_, pool.children_);
    } catch (const std::exception& error) {
      static_cast<void>(std::fputs(error.what(), stderr));
      _exit(1);
    }
    _exit(0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (pid_ > 0 && kill(pid_, SIGKILL) == 0) reap();
    close(channel);
    close(output_);
  }

  // Returns the status of `waitpid`.
  int reap() {
    int status = 0;
    while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = -1;
    return status;
  }

  // Call it when the channel has something to read.
  TaskOutcome receive() {
    Header header;
    std::string body;
    if (!receive_message(channel, header, body)) return {TaskOutcome::Kind::died, {}, cause_of_death()};
    if (header.is_file_change != 0) throw FileChanged(body);
    if (header.status == Status::fine) return {TaskOutcome::Kind::replied, std::move(body)};
    return {TaskOutcome::Kind::threw,
            {},
            {header.status, body.substr(header.key_bytes), body.substr(0, header.key_bytes), header.cause}};
  }

  int channel = -1;
  std::function<void(TaskOutcome)> done;
  std::chrono::steady_clock::time_point started;

 private:
  // With the first line that the child printed.
  Error cause_of_death() {
    const int status = reap();
    const bool was_killed = WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL;
    std::string how = fmt::format("it ended with status {}", WEXITSTATUS(status));
    if (WIFSIGNALED(status)) {
      how = fmt::format("it was killed by signal {} ({}){}", WTERMSIG(status), strsignal(WTERMSIG(status)),
                        was_killed ? ", perhaps for lack of memory" : "");
    }
    std::array<char, 400> output{};
    const ssize_t got = pread(output_, output.data(), output.size(), 0);
    const std::string_view said = trim({output.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0))});
    if (!said.empty()) how += ": " + printable(split(said, '\n').front());
    return unfinished(how, was_killed ? Cause::killed : Cause::crashed);
  }

  pid_t pid_ = -1;
  int output_;
};

ProcessPool::ProcessPool(Work work, Children children, TaskLimits limits)
    : work_(std::move(work)), children_(children), limits_(limits) {}
ProcessPool::~ProcessPool() = default;
std::size_t ProcessPool::busy() const { return busy_.size(); }
void ProcessPool::end_idle() { idle_.clear(); }

void ProcessPool::submit(const std::string& request, std::function<void(TaskOutcome)> done) {
  if (idle_.empty()) idle_.emplace_front(*this);
  busy_.splice(busy_.end(), idle_, idle_.begin());
  busy_.back().done = std::move(done);
  busy_.back().started = std::chrono::steady_clock::now();
  send_message(busy_.back().channel, {}, request);
}

void ProcessPool::wait(int descriptor) {
  constexpr int milliseconds = 50;
  std::vector<pollfd> channels;
  for (const Child& child : busy_) channels.push_back({child.channel, POLLIN, 0});
  channels.push_back({descriptor, POLLIN, 0});
  poll(channels.data(), channels.size(), milliseconds);
  channels.pop_back();
  auto next = busy_.begin();
  for (const pollfd& channel : channels) {
    const auto child = next++;
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - child->started;
    if (channel.revents == 0 && (!limits_.time || elapsed.count() < limits_.time->seconds)) continue;
    TaskOutcome outcome =
        channel.revents != 0
            ? child->receive()
            : TaskOutcome{TaskOutcome::Kind::timed_out,
                          {},
                          unfinished("passed the time limit of " + format_seconds(limits_.time->seconds, 3))};
    const auto done = std::move(child->done);
    const bool has_answered = outcome.kind == TaskOutcome::Kind::replied || outcome.kind == TaskOutcome::Kind::threw;
    if (has_answered && children_ == Children::reused) {
      idle_.splice(idle_.begin(), busy_, child);
    } else {
      if (has_answered) child->reap();  // it ends by itself
      busy_.erase(child);
    }
    done(std::move(outcome));
  }
}

unsigned allowed_cores() {
  constexpr std::size_t max_cores = 1U << 14U;
  std::vector<cpu_set_t> mask(max_cores / CPU_SETSIZE);
  const std::size_t bytes = mask.size() * sizeof(cpu_set_t);
  long cores = sched_getaffinity(0, bytes, mask.data()) == 0 ? CPU_COUNT_S(bytes, mask.data()) : 1;
  const char* granted = std::getenv("SLURM_CPUS_PER_TASK");
  if (const long count = granted != nullptr ? std::strtol(granted, nullptr, 10) : 0; count > 0)
    cores = std::min(cores, count);
  return static_cast<unsigned>(cores);
}

}  // namespace fabricheck
