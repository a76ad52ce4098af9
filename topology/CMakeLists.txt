fabricheck_library(fabricheck_topology . families families/imported families/graph routing)
target_link_libraries(fabricheck_topology PUBLIC fabricheck_common PRIVATE Boost::headers fabricheck::METIS fabricheck::pugixml)
