set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# A project that includes this one chooses its own launcher.
find_program(FABRICHECK_CCACHE ccache)
if(FABRICHECK_CCACHE AND is_top_level AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${FABRICHECK_CCACHE}")
endif()

# What every target of the project is compiled with. Fused multiply-add would make results differ between processors.
function(fabricheck_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion -ffp-contract=off
                                           -Wno-missing-field-initializers)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 reports these falsely inside std::string and std::variant.
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
  if(FABRICHECK_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
  endif()
endfunction()

function(fabricheck_configure_source target)
  fabricheck_configure(${target})
  if(FABRICHECK_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Adds every .cpp file under the given folders, so that a new file needs no list. In a unity build each given folder is
# compiled as one unit, with those of its subfolders that are not given after it. The names in the anonymous namespaces
# of one unit must differ.
function(fabricheck_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${FABRICHECK_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    get_filename_component(path "${folder}" ABSOLUTE)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${path}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "/simgrid/module.cpp$") # a target of its own
    target_sources(${target} PRIVATE ${sources})
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

function(fabricheck_library target)
  add_library(${target} STATIC)
  fabricheck_add_folders(${target} ${ARGN})
  fabricheck_configure_source(${target})
  target_link_libraries(${target} PRIVATE fmt::fmt)
endfunction()

# For code in which no run spends long. It then compiles much sooner.
function(fabricheck_optimise_less target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release,RelWithDebInfo>:-O1>)
endfunction()

# Lets a program find the SimGrid module in the build folder, if there is one.
function(fabricheck_uses_simgrid target)
  if(NOT TARGET fabricheck_simgrid)
    return()
  endif()
  add_dependencies(${target} fabricheck_simgrid)
  set_target_properties(${target} PROPERTIES BUILD_RPATH "$ORIGIN;${PROJECT_BINARY_DIR}")
  if(FABRICHECK_SANITIZE)
    # The sanitizer makes the call to dlopen, so only the older, inherited kind of run path is searched.
    target_link_options(${target} PRIVATE -Wl,--disable-new-dtags)
  endif()
endfunction()
