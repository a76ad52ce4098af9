find_package(GTest)
find_package(rapidcheck QUIET)
if(NOT GTest_FOUND OR NOT rapidcheck_FOUND)
  message(STATUS "No tests: they need GoogleTest and RapidCheck, which scripts/test installs")
  return()
endif()

# Unit tests. They are not in the default build, and are compiled quickly rather than well.
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS common/*.cpp topology/*.cpp collectives/*.cpp sim/*.cpp support/*.cpp)
add_executable(unit_tests EXCLUDE_FROM_ALL ${unit_sources})
fabricheck_configure(unit_tests)
fabricheck_uses_simgrid(unit_tests)
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE fabricheck_study fmt::fmt GTest::gmock_main rapidcheck)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
include(GoogleTest)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES LABELS unit ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 300)

# End-to-end tests use the program as people do. A file whose tests are all skipped shows as skipped.
find_program(FABRICHECK_PYTHON python3)
file(GLOB end_to_end_files CONFIGURE_DEPENDS end_to_end/test_*.py)
foreach(file IN LISTS end_to_end_files)
  get_filename_component(name "${file}" NAME_WE)
  add_test(NAME end_to_end.${name} COMMAND "${FABRICHECK_PYTHON}" -B -m pytest -q -rs -p no:cacheprovider "${file}")
  set_tests_properties(end_to_end.${name} PROPERTIES LABELS end_to_end TIMEOUT 600
                       ENVIRONMENT "FABRICHECK=$<TARGET_FILE:fabricheck_cli>"
                       SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
endforeach()
