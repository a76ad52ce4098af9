fabricheck_library(fabricheck_common .)
target_compile_definitions(fabricheck_common PRIVATE FABRICHECK_VERSION="${PROJECT_VERSION}")
target_link_libraries(fabricheck_common PRIVATE Boost::headers fabricheck::muparser yaml-cpp::yaml-cpp
                      nlohmann_json::nlohmann_json)
