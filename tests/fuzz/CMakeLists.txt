# libFuzzer targets for the parsers that we wrote. scripts/fuzz builds and runs them; the ordinary tests do not.
add_executable(fuzz_parsers parsers.cpp ../support/verifier.cpp)
fabricheck_configure(fuzz_parsers)
target_link_libraries(fuzz_parsers PRIVATE fabricheck_study)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
