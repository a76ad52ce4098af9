fabricheck_library(fabricheck_collectives . algorithms nccl workloads)
target_link_libraries(fabricheck_collectives PUBLIC fabricheck_common PRIVATE fabricheck::pugixml fabricheck::protozero ZLIB::ZLIB
                      nlohmann_json::nlohmann_json)
