find_package(GTest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# These need no CUDA tools: they work on listing text and on bytes that they make.
file(GLOB unit_sources CONFIGURE_DEPENDS */*_test.cpp)
add_executable(unit_tests ${unit_sources})
target_include_directories(unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE sassert_report GTest::gmock_main)
set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME unit COMMAND unit_tests --gtest_brief=1)

# These run the program on what nvcc compiles. A file in which any test was skipped shows as skipped.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(path IN LISTS cli_tests)
  get_filename_component(name ${path} NAME_WE)
  string(REPLACE "test_" "cli." name ${name})
  add_test(NAME ${name} COMMAND Python3::Interpreter -m pytest -q ${path} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "SASSERT=$<TARGET_FILE:sassert>;SASSERT_TOOLKITS=${PROJECT_SOURCE_DIR}/build/toolkits"
    SKIP_RETURN_CODE 77)
endforeach()
