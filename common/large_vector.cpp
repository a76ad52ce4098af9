#include "common/large_vector.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include <new>

namespace fabricheck {
namespace {

constexpr std::align_val_t cache_line{64};
constexpr std::size_t huge_page = std::size_t{2} << 20U;

bool is_worth_huge_pages(std::size_t bytes) { return bytes >= huge_page / 4; }
std::size_t whole_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

}  // namespace

void* allocate_large(std::size_t bytes) {
  if (!is_worth_huge_pages(bytes)) return ::operator new(bytes, cache_line);

  // Takes one page too many, and gives back what lies before and after the aligned part.
  const std::size_t size = whole_pages(bytes);
  std::size_t room = size + huge_page;
  void* const mapped = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  void* aligned = mapped;
  std::align(huge_page, size, aligned, room);
  if (aligned != mapped) munmap(mapped, size + huge_page - room);
  munmap(static_cast<char*>(aligned) + size, room - size);
#ifdef MADV_HUGEPAGE
  madvise(aligned, size, MADV_HUGEPAGE);  // only a hint
#endif
  return aligned;
}

void free_large(void* memory, std::size_t bytes) noexcept {
  if (is_worth_huge_pages(bytes)) {
    munmap(memory, whole_pages(bytes));
  } else {
    ::operator delete(memory, cache_line);
  }
}

double usable_memory() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return std::min(static_cast<double>(limit.rlim_cur),
                  static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)));
}

}  // namespace fabricheck
