// Assertions of what the code itself guarantees. A failure is a fault of fabricheck's, and never of the input.
#pragma once

namespace fabricheck {

// Throws an Error of status `unfinished` that names the condition and its place.
[[noreturn, gnu::cold]] void fail_invariant(const char* condition, const char* file, int line);

}  // namespace fabricheck

#define FABRICHECK_ASSERT(condition) \
  ((condition) ? static_cast<void>(0) : ::fabricheck::fail_invariant(#condition, __FILE__, __LINE__))

// An optimised build leaves this one out, so it suits inner loops.
#ifdef NDEBUG
#define FABRICHECK_DEBUG_ASSERT(condition) static_cast<void>(sizeof(condition))
#else
#define FABRICHECK_DEBUG_ASSERT(condition) FABRICHECK_ASSERT(condition)
#endif
