include(${CMAKE_CURRENT_LIST_DIR}/sassert-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/sassert-add-test.cmake)
